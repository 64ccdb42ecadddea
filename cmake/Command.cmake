# The rondo command, from every source under cli/.

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(rondo ${command_sources})
target_link_libraries(rondo PRIVATE rondo_static)
add_dependencies(rondo rondo-uv)

install(TARGETS rondo)
