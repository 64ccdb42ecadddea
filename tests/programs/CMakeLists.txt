# A Node addon that calls libuv, built as anybody's would be: against no part of rondo.
add_library(programs_addon MODULE addon/addon.c)
target_include_directories(programs_addon SYSTEM PRIVATE ${NODE_API_DIR} ${UV_INCLUDE_DIR})
target_compile_options(programs_addon PRIVATE -fno-sanitize=all)
target_link_options(programs_addon PRIVATE -fno-sanitize=all)
set_target_properties(programs_addon PROPERTIES PREFIX "" OUTPUT_NAME addon SUFFIX .node)
