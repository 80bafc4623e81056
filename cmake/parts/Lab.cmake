# The lab: a library for the program, and the shim that it preloads into everything it runs.
ibconform_embed(fabrics ${PROJECT_SOURCE_DIR}/fixtures/fabrics/*)

file(GLOB_RECURSE lab_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/lab/*.cpp)
list(FILTER lab_sources EXCLUDE REGEX "/tools/lab/(faults|shim)/")
add_library(lab STATIC ${lab_sources})
target_link_libraries(lab PUBLIC inventory lab_faults ${ibmad_LIBRARY} ${CMAKE_DL_LIBS})

file(GLOB shim_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/lab/shim/*.cpp)
add_library(lab_shim MODULE ${shim_sources} ${PROJECT_SOURCE_DIR}/tools/lab/process/protocol.cpp)
set_target_properties(lab_shim PROPERTIES OUTPUT_NAME ibconform-lab)
target_link_libraries(lab_shim PRIVATE lab_faults Threads::Threads ${ibumad_LIBRARY})
target_link_options(lab_shim PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,defs)

target_link_libraries(ibconform PRIVATE lab)
add_dependencies(ibconform lab_shim)
