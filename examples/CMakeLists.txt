# Each example uses only <rondo.h>, and is built as build/examples/<name>.

function(add_example name)
  add_executable(example_${name} ${name}.c ${ARGN})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(example_${name} PRIVATE rondo::static Threads::Threads rondo_libc)
endfunction()

add_example(phases)
add_example(http_server http_request.c)

# QuickJS is optional. The target get-quickjs installs conda-forge's into the build directory, and
# CMAKE_PREFIX_PATH finds one that lies elsewhere.
set(quickjs_prefix ${PROJECT_BINARY_DIR}/quickjs)
find_path(QUICKJS_INCLUDE_DIR quickjs-libc.h HINTS ${quickjs_prefix}/include PATH_SUFFIXES quickjs)
find_library(QUICKJS_LIBRARY quickjs HINTS ${quickjs_prefix}/lib PATH_SUFFIXES quickjs)
if(QUICKJS_INCLUDE_DIR AND QUICKJS_LIBRARY)
  add_example(quickjs)
  target_include_directories(example_quickjs SYSTEM PRIVATE ${QUICKJS_INCLUDE_DIR})
  target_link_libraries(example_quickjs PRIVATE ${QUICKJS_LIBRARY} m ${CMAKE_DL_LIBS})
endif()

add_custom_target(
  get-quickjs
  COMMAND micromamba create --yes --quiet --prefix ${quickjs_prefix} --channel conda-forge
          quickjs=2025.09.13
  COMMAND ${CMAKE_COMMAND} -E touch ${CMAKE_BINARY_DIR}/CMakeCache.txt
  COMMENT "Installing QuickJS with micromamba; the next build adds its example"
  VERBATIM)
