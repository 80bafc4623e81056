# The programs that tests/e2e/test_kernel.py runs in the lab and in the guest.
add_compile_options(-O0)

add_executable(transport_tests transport_test.cpp)
target_link_libraries(transport_tests PRIVATE sa GTest::gtest_main)

add_library(recorder MODULE recorder.cpp)
set_target_properties(recorder PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET default)
target_link_libraries(recorder PRIVATE ${ibumad_LIBRARY} ${CMAKE_DL_LIBS})

add_executable(responder responder.cpp recording.cpp)
target_link_libraries(responder PRIVATE wire ${ibumad_LIBRARY})

add_executable(bad_ping_peer bad_ping_peer.cpp ${PROJECT_SOURCE_DIR}/harness/datapath/ping_link.cpp)
target_link_libraries(bad_ping_peer PRIVATE wire ${rdmacm_LIBRARY} ${ibverbs_LIBRARY})
