# The lab's faults. The program lists them, and the shim injects them.
ibconform_layer(lab_faults cold tools/lab/faults wire)
# GCC 12 takes a std::function that holds an empty lambda for uninitialised.
target_compile_options(lab_faults PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
