ibconform_embed(page_assets ${PROJECT_SOURCE_DIR}/reports/html/assets/*)
