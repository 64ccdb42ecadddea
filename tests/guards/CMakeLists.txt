target_sources(guards_duration_test PRIVATE ${PROJECT_SOURCE_DIR}/cli/duration.c)
target_include_directories(guards_duration_test PRIVATE ${PROJECT_SOURCE_DIR}/cli)

# The same program with the library linked in, where its frames are harder to tell from rondo's.
add_executable(guards_stuck_static_program stuck_program.c)
target_link_libraries(guards_stuck_static_program PRIVATE rondo_static)
set_target_properties(guards_stuck_static_program PROPERTIES OUTPUT_NAME stuck_static_program)
