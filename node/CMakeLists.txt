# The agent: agent/ beside the command, with every script here and an addon of every C source.

# Node-API's headers come with an official Node, or from Debian's libnode-dev.
find_program(NODE_PROGRAM node)
file(REAL_PATH ${NODE_PROGRAM} node_file)
cmake_path(GET node_file PARENT_PATH node_bin)
find_path(NODE_API_DIR node_api.h HINTS ${node_bin}/../include PATH_SUFFIXES node REQUIRED)

set(agent_dir ${PROJECT_BINARY_DIR}/agent)
file(GLOB_RECURSE scripts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.js *.mjs)
foreach(script IN LISTS scripts)
  configure_file(${script} ${agent_dir}/${script} COPYONLY)
endforeach()
# Whatever a package above the installation says.
file(WRITE ${agent_dir}/package.json "{\"type\": \"commonjs\"}\n")

file(GLOB_RECURSE addon_sources CONFIGURE_DEPENDS *.c)
add_library(rondo-agent MODULE ${addon_sources})
target_include_directories(rondo-agent PRIVATE . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(rondo-agent SYSTEM PRIVATE ${NODE_API_DIR} ${UV_INCLUDE_DIR})
target_compile_definitions(rondo-agent PRIVATE NAPI_VERSION=8)
target_link_libraries(rondo-agent PRIVATE rondo_preloaded)
# Lazy, so that it loads, and says that it is not attached, in a process without the layer.
target_link_options(rondo-agent PRIVATE LINKER:-z,lazy)
# The flight recorder calls it after the worker that loaded it has ended.
target_link_options(rondo-agent PRIVATE LINKER:-z,nodelete)
set_target_properties(rondo-agent PROPERTIES PREFIX "" OUTPUT_NAME addon SUFFIX .node
                                             LIBRARY_OUTPUT_DIRECTORY ${agent_dir})
add_dependencies(rondo rondo-agent)

install(DIRECTORY ${agent_dir} DESTINATION ${RONDO_PRIVATE_DIR})
