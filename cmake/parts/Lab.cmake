# The lab: a library for the program, and the shim that it preloads into everything it runs.
ibconform_embed(fabrics ${PROJECT_SOURCE_DIR}/fixtures/fabrics/*)
ibconform_embed(recipes ${PROJECT_SOURCE_DIR}/fixtures/recipes/*)
ibconform_embed(scenarios ${PROJECT_SOURCE_DIR}/fixtures/scenarios/*)

ibconform_layer(lab hot tools/lab EXCEPT "/tools/lab/(faults|shim)/"
                inventory configuration lab_faults ${ibmad_LIBRARY} ${CMAKE_DL_LIBS})

file(GLOB shim_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/lab/shim/*.cpp)
add_library(lab_shim MODULE ${shim_sources} ${PROJECT_SOURCE_DIR}/tools/lab/process/protocol.cpp)
set_target_properties(lab_shim PROPERTIES OUTPUT_NAME ibconform-lab)
target_link_libraries(lab_shim PRIVATE lab_faults Threads::Threads ${ibumad_LIBRARY})
target_link_options(lab_shim PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,defs)

ibconform_compile_as(hot lab_shim)
add_dependencies(ibconform lab_shim)
