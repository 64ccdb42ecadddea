# librondo-uv.so, which `rondo run` preloads: uv/ with the library linked in. It is loaded into every
# child too, so it needs nothing but the C library.

find_path(UV_INCLUDE_DIR uv.h REQUIRED)

file(GLOB_RECURSE layer_sources CONFIGURE_DEPENDS uv/*.c)
add_library(rondo-uv SHARED ${layer_sources} $<TARGET_OBJECTS:rondo_objects>)
target_include_directories(rondo-uv PRIVATE include ${UV_INCLUDE_DIR})
target_compile_definitions(rondo-uv PRIVATE BUILDING_LAYER)
target_compile_options(rondo-uv PRIVATE ${lto_flags})
target_link_libraries(rondo-uv PRIVATE ${URING_ARCHIVE} gcc_eh rondo_preloaded Threads::Threads
                                       ${CMAKE_DL_LIBS})

set(version_script ${CMAKE_CURRENT_LIST_DIR}/layer.map)
set_target_properties(rondo-uv PROPERTIES LINK_DEPENDS ${version_script})
target_link_options(rondo-uv PRIVATE ${lto_flags} LINKER:--version-script=${version_script}
                    LINKER:-Bsymbolic LINKER:--hash-style=gnu LINKER:--as-needed)

set(RONDO_PRIVATE_DIR ${CMAKE_INSTALL_LIBDIR}/rondo)
install(TARGETS rondo-uv DESTINATION ${RONDO_PRIVATE_DIR})
