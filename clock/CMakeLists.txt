# librondo-clock.so, which is preloaded beside the layer under a schedule.

add_library(rondo-clock SHARED date.c file_times.c signals.c sleeps.c)
target_include_directories(rondo-clock PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(rondo-clock PRIVATE rondo_preloaded ${CMAKE_DL_LIBS})
set_target_properties(rondo-clock PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(rondo rondo-clock)

install(TARGETS rondo-clock DESTINATION ${RONDO_PRIVATE_DIR})
