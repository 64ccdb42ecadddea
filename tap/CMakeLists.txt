# librondo-tap.so, which `rondo trace` preloads beside the layer.

add_library(rondo-tap SHARED output.c reaping.c)
target_include_directories(rondo-tap PRIVATE ${PROJECT_SOURCE_DIR}/include)
# stdio.h has inline forms of some of the functions that it defines.
target_compile_options(rondo-tap PRIVATE -fno-builtin -fno-inline)
target_link_libraries(rondo-tap PRIVATE rondo_preloaded ${CMAKE_DL_LIBS})
set_target_properties(rondo-tap PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(rondo rondo-tap)

install(TARGETS rondo-tap DESTINATION ${RONDO_PRIVATE_DIR})
