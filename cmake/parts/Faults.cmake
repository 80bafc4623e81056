# The lab's faults. The program lists them, and the shim injects them.
ibconform_layer(lab_faults tools/lab/faults wire)
target_link_libraries(ibconform PRIVATE lab_faults)
