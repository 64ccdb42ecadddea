# One program for each contender, and the load generator. The target `bench` builds what run.js needs.

file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.c)
list(FILTER harness_sources EXCLUDE REGEX "/(load|wakeup)\\.c$")
add_library(bench_harness STATIC ${harness_sources})
target_include_directories(bench_harness PUBLIC harness)
target_link_libraries(bench_harness PUBLIC Threads::Threads)

add_custom_target(bench)
add_dependencies(bench rondo example_http_server)

# Builds `source` as bench-<its name>, linked with the libraries in ARGN.
function(add_bench_program source)
  cmake_path(GET source STEM name)
  add_executable(bench-${name} ${source})
  target_link_libraries(bench-${name} PRIVATE bench_harness ${ARGN})
  add_dependencies(bench bench-${name})
endfunction()

add_bench_program(harness/load.c)
add_bench_program(harness/wakeup.c)
# Shared libraries, all of them, so that each pays the same for a call.
add_bench_program(contenders/rondo.c rondo_shared)
add_bench_program(contenders/libuv.c uv)

# The library without its calls to observers, which shows what a trace costs while it is off.
add_library(bench_blind SHARED EXCLUDE_FROM_ALL ${library_sources})
target_include_directories(bench_blind PRIVATE ../include ../src)
target_compile_definitions(bench_blind PRIVATE OBSERVABLE=0)
target_compile_options(bench_blind PRIVATE ${lto_flags})
target_link_libraries(bench_blind PRIVATE ${URING_LIBRARY} Threads::Threads)
target_link_options(bench_blind PRIVATE ${lto_flags} $<TARGET_PROPERTY:rondo_shared,LINK_OPTIONS>)
set_target_properties(bench_blind PROPERTIES OUTPUT_NAME rondo SOVERSION 0 EXPORT_COMPILE_COMMANDS OFF
                                             LIBRARY_OUTPUT_DIRECTORY blind)
add_dependencies(bench bench_blind)

# The peers are built only for `bench`, and `make bench` installs them first.
find_library(EV_LIBRARY ev)
find_library(EVENT_LIBRARY event_core)
if(EV_LIBRARY AND EVENT_LIBRARY)
  add_bench_program(contenders/libev.c ${EV_LIBRARY})
  add_bench_program(contenders/libevent.c ${EVENT_LIBRARY} event_pthreads)
  set_target_properties(bench-libev bench-libevent PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
