# The sanitized build, which tests/fuzz/run configures in a folder of its own.
file(GLOB fuzz_sources CONFIGURE_DEPENDS *.cpp)
add_executable(fuzz ${fuzz_sources})
target_link_libraries(fuzz PRIVATE reports runner lab)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)

# Most of an unoptimised compile goes on headers, so each of the two sets is compiled once.
set(common_headers <algorithm> <chrono> <filesystem> <functional> <map> <memory> <set> <thread>
    <unordered_map> <fmt/format.h> ${PROJECT_SOURCE_DIR}/harness/wire/records.h)
target_precompile_headers(wire PRIVATE ${common_headers})
target_precompile_headers(unit_tests PRIVATE ${common_headers} <gtest/gtest.h>)
set(reusing transport sa fabric inventory results load runner reports lab lab_faults fuzz)
foreach(target ${reusing})
  target_precompile_headers(${target} REUSE_FROM wire)
endforeach()

# Where the kernel spreads addresses widely, it loads a position-independent program on top of
# AddressSanitizer's heap.
set_target_properties(base wire unit_tests ${reusing} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_link_options(fuzz PRIVATE -no-pie)
set_property(TARGET unit_tests APPEND PROPERTY LINK_OPTIONS -no-pie)
