# A Node addon that looks at a socket behind libuv's back.
add_library(batching_probe MODULE probe/probe.c)
target_include_directories(batching_probe SYSTEM PRIVATE ${NODE_API_DIR})
target_compile_options(batching_probe PRIVATE -fno-sanitize=all)
target_link_options(batching_probe PRIVATE -fno-sanitize=all)
set_target_properties(batching_probe PROPERTIES PREFIX "" OUTPUT_NAME probe SUFFIX .node)
