cmake_minimum_required(VERSION 3.25)
file(STRINGS core/version.h version REGEX "kVersion")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(eigenwatch VERSION ${version} LANGUAGES CXX)

option(EIGENWATCH_TESTS "Build the tests" OFF)
option(EIGENWATCH_BENCH "Build the benchmarks' tools" OFF)
option(EIGENWATCH_FUZZ "Build the libFuzzer targets, with clang" OFF)
option(EIGENWATCH_WERROR "Treat compiler warnings as errors" OFF)
set(EIGENWATCH_SANITIZE "" CACHE STRING "Build with a sanitizer: address (with undefined behaviour) or thread")

set(CMAKE_CXX_FLAGS_RELEASE "-O2 -ftree-vectorize -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# A few sources at a time compile in a third of the time. Turn it off for quicker rebuilds of one file.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# No -march flags: the binary must run on any x86-64, and the kernels choose their instructions at run time.
# Designated initializers leave members to their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -fno-math-errno)
if(EIGENWATCH_WERROR)
  add_compile_options(-Werror)
endif()

if(EIGENWATCH_FUZZ)
  add_compile_options(-g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

if(EIGENWATCH_SANITIZE)
  string(REPLACE address address,undefined sanitizers ${EIGENWATCH_SANITIZE})
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -DNDEBUG -D_GLIBCXX_ASSERTIONS")
  add_compile_options(-fsanitize=${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer -w)
  add_link_options(-fsanitize=${sanitizers})
endif()

include(cmake/Dependencies.cmake)

# One library a folder, from all the sources in it.
function(eigenwatch_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(eigenwatch_${name} STATIC ${sources})
  add_library(eigenwatch::${name} ALIAS eigenwatch_${name})
  target_include_directories(eigenwatch_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(eigenwatch_${name} ${ARGN})
endfunction()

eigenwatch_library(core PUBLIC Boost::headers Eigen3::Eigen fmt::fmt Threads::Threads PRIVATE hwy::hwy PkgConfig::lapack)
target_compile_features(eigenwatch_core PUBLIC cxx_std_20)
# Highway compiles these files once for each instruction set.
set_source_files_properties(core/linalg/kernels.cpp ingest/history/short_decimal.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
eigenwatch_library(io PUBLIC eigenwatch::core nlohmann_json::nlohmann_json Threads::Threads
                   PRIVATE FastFloat::fast_float simdjson::simdjson spdlog::spdlog PkgConfig::crypto PkgConfig::icu
                           PkgConfig::systemd)
eigenwatch_library(ingest PUBLIC eigenwatch::io
                   PRIVATE FastFloat::fast_float hwy::hwy simdjson::simdjson date::date-tz PkgConfig::archive
                           PkgConfig::icu)
include(cmake/Sparkplug.cmake)
target_link_libraries(eigenwatch_ingest PRIVATE eigenwatch_sparkplug)
eigenwatch_library(store PUBLIC eigenwatch::io)
eigenwatch_library(transport PUBLIC eigenwatch::ingest eigenwatch::store
                   PRIVATE cppzmq PkgConfig::httplib PkgConfig::mosquitto PkgConfig::nats)
eigenwatch_library(config PUBLIC eigenwatch::transport)
eigenwatch_library(web PUBLIC eigenwatch::io)
include(cmake/Embed.cmake)
eigenwatch_library(replay PUBLIC eigenwatch::config eigenwatch::ingest eigenwatch::web)
eigenwatch_library(daemon PUBLIC eigenwatch::config eigenwatch::ingest eigenwatch::web PkgConfig::prometheus
                   PRIVATE PkgConfig::httplib PkgConfig::systemd)
# cpp-httplib brings in a macro, _res, that breaks Eigen if that comes later.
set_source_files_properties(daemon/api/client.cpp daemon/api/server.cpp transport/notify/webhook_client.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
eigenwatch_library(cli PUBLIC eigenwatch::daemon eigenwatch::replay)

add_executable(eigenwatch cli/main.cpp)
target_link_libraries(eigenwatch PRIVATE eigenwatch::cli CLI11::CLI11)

include(cmake/Install.cmake)

if(EIGENWATCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(EIGENWATCH_BENCH)
  add_subdirectory(bench)
endif()
if(EIGENWATCH_FUZZ)
  add_subdirectory(fuzz)
endif()
