# Each file has a namespace of its own, so that several can be compiled as one.
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE reports runner merge anonymity lab GTest::gtest_main ${ibmad_LIBRARY}
                      ${ibverbs_LIBRARY})
target_compile_options(unit_tests PRIVATE -O0)
# Every file must print a value in the same way, or the linker picks one of the ways.
target_precompile_headers(unit_tests PRIVATE <gtest/gtest.h> ${PROJECT_SOURCE_DIR}/harness/wire/records.h
                          ${PROJECT_SOURCE_DIR}/harness/runner/shown.h)
target_compile_definitions(unit_tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
include(GoogleTest)
gtest_discover_tests(unit_tests TEST_PREFIX unit. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

set(CMAKE_UNITY_BUILD OFF)
ibconform_program(ibconform-site examples/site-checks)

# The distribution's interpreter is the one that has the distribution's pytest.
find_program(SYSTEM_PYTHON python3 PATHS /usr/bin NO_DEFAULT_PATH)
file(GLOB e2e_files CONFIGURE_DEPENDS e2e/test_*.py)
foreach(file ${e2e_files})
  get_filename_component(name ${file} NAME_WE)
  string(REPLACE "test_" "e2e." name ${name})
  add_test(NAME ${name} COMMAND ${SYSTEM_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${file})
  # These start first, or tests of one slot would take each slot as it comes free.
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200 COST 100 PROCESSORS 2
                       ENVIRONMENT IBCONFORM_BUILD=${PROJECT_BINARY_DIR})
endforeach()

if(IBCONFORM_FUZZ)
  add_subdirectory(fuzz)
else()
  add_test(NAME sanitizers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/run)
  # It compiles the libraries again, in the time that the others leave, so it starts first.
  set_tests_properties(sanitizers PROPERTIES TIMEOUT 3000 COST 1000
                       ENVIRONMENT IBCONFORM_BUILD=${PROJECT_BINARY_DIR})
endif()

include(Lint.cmake)
add_subdirectory(kernel)
