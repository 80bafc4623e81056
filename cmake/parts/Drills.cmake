ibconform_embed(drills ${PROJECT_SOURCE_DIR}/fixtures/drills/*.drill)
