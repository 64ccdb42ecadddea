target_sources(guards_duration_test PRIVATE ${PROJECT_SOURCE_DIR}/cli/duration.c)
target_include_directories(guards_duration_test PRIVATE ${PROJECT_SOURCE_DIR}/cli)
