ibconform_embed(deviations ${PROJECT_SOURCE_DIR}/fixtures/deviations/*.json)
