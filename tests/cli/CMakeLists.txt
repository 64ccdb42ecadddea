# One small libuv program, linked in each of the ways that rondo may meet.

find_library(UV_ARCHIVE NAMES libuv_a.a libuv.a REQUIRED)
set(glibc_calls $<TARGET_NAME_IF_EXISTS:glibc_calls_static>)
set(whole_libuv -Wl,--whole-archive ${UV_ARCHIVE} -Wl,--no-whole-archive ${glibc_calls})
list(APPEND UV_ARCHIVE ${glibc_calls})
set(CMAKE_C_VISIBILITY_PRESET default)
# They stand for other people's programs, and a static one cannot have a sanitizer.
add_compile_options(-fno-sanitize=all)
add_link_options(-fno-sanitize=all)

add_library(cli_report OBJECT hosts/report.c)
add_library(cli_main OBJECT hosts/main.c)
add_library(cli_future OBJECT hosts/future.c)
add_library(cli_inlined OBJECT hosts/inlined.c)
target_compile_options(cli_inlined PRIVATE -O2)
add_library(cli_packed OBJECT hosts/packed.c)
add_library(cli_stand_in OBJECT hosts/stand_in.c)

function(add_host name)
  add_executable(cli_${name} $<TARGET_OBJECTS:cli_main> $<TARGET_OBJECTS:cli_report>)
  set_target_properties(cli_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(cli_${name} PRIVATE ${ARGN})
endfunction()

# The same program as a library.
function(add_host_library name)
  add_library(cli_lib${name} SHARED $<TARGET_OBJECTS:cli_report>)
  set_target_properties(cli_lib${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(cli_lib${name} PRIVATE ${ARGN})
endfunction()

add_host(shared ${UV_LIBRARY})
add_host(exported_pie ${whole_libuv} -rdynamic -pie)
add_host(exported_fixed ${whole_libuv} -rdynamic -no-pie)
add_host(exported_old_hash ${whole_libuv} -rdynamic -Wl,--hash-style=sysv)
add_host(exported_future cli_future ${whole_libuv} -rdynamic)
# A newer libuv has the packed function too; ours comes first.
add_host(exported_packed cli_packed ${whole_libuv} -rdynamic -Wl,--allow-multiple-definition)
add_host(exported_inlined cli_inlined ${whole_libuv} -rdynamic -Wl,--allow-multiple-definition)
add_host(exported_partly ${UV_ARCHIVE} -Wl,--export-dynamic-symbol=uv_run
         -Wl,--export-dynamic-symbol=uv_loop_init)
add_host(hidden ${UV_ARCHIVE} -s)
add_host(static ${UV_ARCHIVE} -static -Wl,--gc-sections)

add_host_library(plugin ${UV_LIBRARY})
add_host_library(bundle cli_stand_in ${UV_LIBRARY} -Wl,-Bsymbolic-functions)

add_executable(cli_bundled $<TARGET_OBJECTS:cli_main>)
target_link_libraries(cli_bundled PRIVATE cli_libbundle)
add_library(cli_addon MODULE hosts/addon.c $<TARGET_OBJECTS:cli_report>)
add_library(cli_tidy MODULE hosts/tidy.c)
target_link_libraries(cli_tidy PRIVATE ${UV_LIBRARY})
add_executable(cli_loader hosts/loader.c)
add_executable(cli_starter hosts/starter.c)
add_executable(cli_ffi hosts/ffi.c)
target_link_libraries(cli_ffi PRIVATE $<TARGET_NAME_IF_EXISTS:glibc_calls>)
add_executable(cli_cancel hosts/cancel.c)
target_link_libraries(cli_cancel PRIVATE ${whole_libuv} -rdynamic)
add_executable(cli_restrict hosts/restrict.c)
target_link_options(cli_restrict PRIVATE -static)
foreach(name bundled addon tidy loader ffi cancel restrict starter)
  set_target_properties(cli_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()
