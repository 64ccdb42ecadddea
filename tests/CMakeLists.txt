# Every test is found by its file name; docs/contributing.md gives the rules.

find_library(CMOCKA_LIBRARY cmocka REQUIRED)
find_library(UV_LIBRARY uv REQUIRED)
find_program(NODE_PROGRAM node REQUIRED)

add_compile_definitions(RONDO_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                        RONDO_BUILD_DIR="${PROJECT_BINARY_DIR}")
include_directories(. ${PROJECT_SOURCE_DIR}/include)

# In a build for another platform, this machine's Node and shell are not programs to attach to.
if(RONDO_ARCH)
  set(guest ON)
endif()
if(CMAKE_CROSSCOMPILING)
  add_compile_definitions(RONDO_EMULATED)
endif()

if(NOT RONDO_GLIBC)
  # Its soname is that of glibc's dynamic linker, which Debian's libraries also ask for.
  file(GLOB glibc_linker ${CMAKE_SYSROOT}/lib/${CMAKE_LIBRARY_ARCHITECTURE}/ld-linux-*)
  cmake_path(GET glibc_linker FILENAME glibc_linker)
  set(glibc_calls platforms/support/glibc_calls.c ${PROJECT_SOURCE_DIR}/src/os/libc/musl_checked.c)
  add_library(glibc_calls_static STATIC ${glibc_calls})
  add_library(glibc_calls SHARED ${glibc_calls})
  foreach(library glibc_calls glibc_calls_static)
    target_include_directories(${library} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    set_target_properties(${library} PROPERTIES C_VISIBILITY_PRESET default)
  endforeach()
  set_target_properties(glibc_calls PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${glibc_linker})

  cmake_path(GET UV_LIBRARY PARENT_PATH debian_libraries)
  add_link_options(LINKER:--allow-shlib-undefined
                   "LINKER:-rpath=${CMAKE_CURRENT_BINARY_DIR}:${debian_libraries}")
  foreach(library CMOCKA_LIBRARY UV_LIBRARY)
    add_library(musl_${library} INTERFACE)
    target_link_libraries(musl_${library} INTERFACE glibc_calls ${${library}} rondo_libc)
    set(${library} musl_${library})
  endforeach()
  list(APPEND URING_LIBRARY gcc_eh rondo_libc)
endif()

# librondo.so with the private functions as well.
add_library(rondo_private SHARED ${joined})
add_dependencies(rondo_private rondo_joined)
set_target_properties(rondo_private PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(rondo_private PRIVATE ${URING_LIBRARY} Threads::Threads)
target_link_options(rondo_private PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/librondo.map
                                          LINKER:-Bsymbolic-functions)

# An archive, so that a test takes only the objects that it needs and may replace the others.
add_library(rondo_inner STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:rondo_objects>)
target_include_directories(rondo_inner PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(rondo_inner PUBLIC ${URING_LIBRARY})
target_link_options(rondo_inner PUBLIC ${lto_flags})

# A sanitizer's runtime is preloaded with the layer, so it reaches programs that are not ours. Each
# reads its options from a file of its own name. They leak at exit, and TSan sees none of their atomics.
set(foreign_options ${CMAKE_CURRENT_BINARY_DIR}/sanitizer-options)
foreach(program bash cmake env node python3 sh sort)
  file(CONFIGURE OUTPUT ${foreign_options}/address/${program} CONTENT "detect_leaks=0")
  file(CONFIGURE OUTPUT ${foreign_options}/thread/${program} CONTENT "report_bugs=0")
endforeach()
set(per_program "include_if_exists='${foreign_options}/${RONDO_SANITIZE}/%b'")

# Registers the command in ARGN. It is skipped if it exits with 77.
function(rondo_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set(environment RONDO=${PROJECT_BINARY_DIR}/rondo RONDO_BUILD_DIR=${PROJECT_BINARY_DIR}
                  RONDO_GUEST=${guest} RONDO_SANITIZE=${RONDO_SANITIZE} UBSAN_OPTIONS=print_stacktrace=1
                  NODE_EXTRA_CA_CERTS= # Where it is set, it triples the time that Node takes to start.
                  ASAN_OPTIONS=${per_program}
                  TSAN_OPTIONS=halt_on_error=1:die_after_fork=0:atexit_sleep_ms=0:${per_program})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77
                                          ENVIRONMENT "${environment}")
endfunction()

function(rondo_add_test_per_backend name)
  foreach(backend uring epoll)
    rondo_add_test(${name}:${backend} $<TARGET_FILE:support_on_backend_program> ${backend} ${ARGN})
  endforeach()
endfunction()

function(register_c_test directory name program)
  if(directory STREQUAL "unit")
    rondo_add_test(${name} ${program})
  elseif(directory STREQUAL "uv")
    rondo_add_test_per_backend(${name} $<TARGET_FILE:rondo> run -- ${program})
    if(NOT guest)
      rondo_add_test(${name}:libuv ${program})
    endif()
  else()
    rondo_add_test_per_backend(${name} ${program})
  endif()
endfunction()

# Builds tests/<directory>/<file>.c as the target <directory>_<file>.
function(add_c_directory directory)
  if(directory STREQUAL "unit")
    set(subject rondo_inner rondo_survey)
  elseif(directory STREQUAL "uv")
    set(subject ${UV_LIBRARY})
  else()
    set(subject rondo_private)
  endif()

  file(GLOB sources CONFIGURE_DEPENDS ${directory}/*.c)
  set(programs ${sources})
  list(FILTER programs INCLUDE REGEX "_(test|program)\\.c$")
  list(FILTER sources EXCLUDE REGEX "_(test|program)\\.c$")
  set(helpers "")
  if(sources)
    set(helpers ${directory}_helpers)
    add_library(${helpers} STATIC ${sources})
    target_include_directories(${helpers} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  endif()

  foreach(source IN LISTS programs)
    cmake_path(GET source STEM file)
    set(target ${directory}_${file})
    add_executable(${target} ${source})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file}
                                               RUNTIME_OUTPUT_DIRECTORY ${directory})
    target_link_libraries(${target} PRIVATE ${helpers} support_helpers ${subject} ${CMOCKA_LIBRARY}
                                            Threads::Threads m)
    if(file MATCHES "^(.*)_test$")
      register_c_test(${directory} ${directory}/${CMAKE_MATCH_1} $<TARGET_FILE:${target}>)
      add_dependencies(${target} support_on_backend_program)
    endif()
    if(directory STREQUAL "uv")
      add_dependencies(${target} rondo)
    endif()
  endforeach()
endfunction()

file(GLOB entries RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *)
foreach(entry IN LISTS entries)
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${entry})
    add_c_directory(${entry})
    rondo_add_parts(${entry})
  endif()
endforeach()

if(CMAKE_CROSSCOMPILING)
  # qemu has no openat2, so nothing runs inline.
  set_tests_properties(io/file_inline:epoll io/file_mount:epoll io/file_scanner:epoll
                       PROPERTIES DISABLED ON)
endif()

# A mount in any namespace fails the cached lookups that are under way, which tests count on.
set_tests_properties(io/file_mount:uring io/file_mount:epoll PROPERTIES RUN_SERIAL ON)

file(GLOB_RECURSE scripts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.test.js)
if(guest)
  set(scripts cli/attach.test.js)
endif()
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "\\.test\\.js$" ":js" name ${script})
  rondo_add_test(${name} ${NODE_PROGRAM} --test ${CMAKE_CURRENT_SOURCE_DIR}/${script})
endforeach()
