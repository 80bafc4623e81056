# A project of its own, which tests/e2e/test_big_endian.py builds for s390x.
cmake_minimum_required(VERSION 3.20)
project(big_endian LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
get_filename_component(top ../.. ABSOLUTE)
include(${top}/cmake/SourceLibraries.cmake)
include_directories(${top})
add_compile_definitions(SOURCE_DIR="${top}")
add_link_options(-static)

# Nothing here needs the version, and there is no rdma-core or zlib for this target.
file(GLOB_RECURSE candidates CONFIGURE_DEPENDS ${top}/harness/base/*.cpp ${top}/harness/wire/*.cpp
     ${top}/harness/routing/*.cpp ${top}/harness/sa/*.cpp ${top}/harness/fabric/*.cpp
     ${top}/harness/inventory/*.cpp)
foreach(file ${candidates})
  file(STRINGS ${file} unavailable REGEX "^#include (<infiniband/|\"harness/bundle/|\"version.inc)")
  if(NOT unavailable)
    list(APPEND sources ${file})
    string(REGEX REPLACE ".*/harness/([a-z]+)/.*" "\\1" layer ${file})
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${layer})
  endif()
endforeach()
add_library(harness STATIC ${sources} ${top}/harness/transport/world.cpp no_ports.cpp)
target_link_libraries(harness PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
set_target_properties(harness PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

file(GLOB tests CONFIGURE_DEPENDS ${top}/tests/unit/*_test.cpp)
list(FILTER tests INCLUDE REGEX "/(wire|request|ping_message|routing_survey|inventory_file)_test.cpp$")
add_executable(unit_tests ${tests})
target_link_libraries(unit_tests PRIVATE harness GTest::gtest_main)

add_executable(replay_snapshot replay_snapshot.cpp ${top}/tests/kernel/recording.cpp)
target_link_libraries(replay_snapshot PRIVATE harness)
