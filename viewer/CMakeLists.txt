# trace-page.html: the page that `rondo trace -o FILE.html` fills with a trace.

file(GLOB parts CONFIGURE_DEPENDS *.html *.css *.js)
set(page ${PROJECT_BINARY_DIR}/trace-page.html)
add_custom_command(
  OUTPUT ${page}
  COMMAND ${CMAKE_COMMAND} -DPAGE=${page} -P ${CMAKE_CURRENT_SOURCE_DIR}/Assemble.cmake
  DEPENDS ${parts} Assemble.cmake)
add_custom_target(rondo-page DEPENDS ${page})
add_dependencies(rondo rondo-page)

install(FILES ${page} DESTINATION ${RONDO_PRIVATE_DIR})
