ibconform_layer(watch hot harness/watch results)
target_link_libraries(commands PUBLIC watch)
