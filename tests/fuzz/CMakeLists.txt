# The sanitized build, which tests/fuzz/run configures in a folder of its own.
file(GLOB fuzz_sources CONFIGURE_DEPENDS *.cpp)
add_executable(fuzz ${fuzz_sources})
target_link_libraries(fuzz PRIVATE reports runner lab)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)

# Where the kernel spreads addresses widely, it loads a position-independent program on top of
# AddressSanitizer's heap.
set_target_properties(fuzz unit_tests PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_link_options(fuzz PRIVATE -no-pie)
set_property(TARGET unit_tests APPEND PROPERTY LINK_OPTIONS -no-pie)
