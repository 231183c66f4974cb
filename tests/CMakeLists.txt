find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/outside/")
add_executable(eigenwatch_tests ${sources})
target_link_libraries(eigenwatch_tests PRIVATE eigenwatch::daemon eigenwatch::replay cppzmq hwy::hwy PkgConfig::httplib
                      PkgConfig::mosquitto eigenwatch_sparkplug GTest::gmock GTest::gtest_main)
target_compile_definitions(eigenwatch_tests PRIVATE EIGENWATCH_BINARY="$<TARGET_FILE:eigenwatch>"
                           EIGENWATCH_SOURCE="${PROJECT_SOURCE_DIR}" EIGENWATCH_BUILD="${PROJECT_BINARY_DIR}")
# The work under test is in the libraries. The tests themselves compile three times faster unoptimised.
target_compile_options(eigenwatch_tests PRIVATE -O0)
# For tests/support/allocation_count.cpp.
target_link_options(eigenwatch_tests PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
add_dependencies(eigenwatch_tests eigenwatch)
gtest_discover_tests(eigenwatch_tests DISCOVERY_MODE PRE_TEST TEST_FILTER -Failover.*)
# Seven processes, and a limit on how long a takeover may be.
gtest_discover_tests(eigenwatch_tests DISCOVERY_MODE PRE_TEST TEST_FILTER Failover.* PROPERTIES RUN_SERIAL ON TIMEOUT 300)
