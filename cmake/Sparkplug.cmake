# The classes for Sparkplug B payloads. They are generated, so they are neither linted nor warned about.
set(sparkplug_dir ${PROJECT_BINARY_DIR}/sparkplug)
file(MAKE_DIRECTORY ${sparkplug_dir})
add_custom_command(
  OUTPUT ${sparkplug_dir}/sparkplug.pb.cc ${sparkplug_dir}/sparkplug.pb.h
  COMMAND protobuf::protoc --cpp_out=${sparkplug_dir} -I${PROJECT_SOURCE_DIR}/ingest/decode sparkplug.proto
  DEPENDS ${PROJECT_SOURCE_DIR}/ingest/decode/sparkplug.proto)
add_library(eigenwatch_sparkplug STATIC ${sparkplug_dir}/sparkplug.pb.cc)
set_target_properties(eigenwatch_sparkplug PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(eigenwatch_sparkplug PRIVATE -w)
target_include_directories(eigenwatch_sparkplug SYSTEM PUBLIC ${sparkplug_dir})
target_link_libraries(eigenwatch_sparkplug PUBLIC protobuf::libprotobuf-lite)
