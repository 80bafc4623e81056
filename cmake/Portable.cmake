# The build behind the .rpm and the tarball: it needs only glibc and rdma-core from the host.
include(${CMAKE_CURRENT_LIST_DIR}/SourceLibraries.cmake)
# Hidden, because the lab's shim is loaded into programs that may have a libstdc++ of their own.
add_link_options(-static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL LINKER:--as-needed)
link_libraries(${CMAKE_DL_LIBS} Threads::Threads)
# The toolchain's rdma-core comes without libnl. The host's brings its own.
add_link_options(LINKER:--allow-shlib-undefined)
