# What lets one build run on other machines than its own: on glibc 2.28, on any musl, and preloaded
# into a child that has the other C library. So such a library names only what both dynamic linkers
# can find, and takes what else it needs from src/os/libc.
#
#   RONDO_PLATFORM   as packages name it: x86_64, aarch64, x86_64-musl or aarch64-musl
#   rondo_libc       the functions of src/os/libc; link it last
#   rondo_preloaded  the same and more, for a library that is loaded into other programs

if(RONDO_SANITIZE)
  set(RONDO_PORTABLE OFF)
endif()

include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ features.h RONDO_GLIBC)
set(RONDO_PLATFORM ${CMAKE_SYSTEM_PROCESSOR})
if(NOT RONDO_GLIBC)
  string(APPEND RONDO_PLATFORM -musl)
  add_compile_options("SHELL:-include \"${PROJECT_SOURCE_DIR}/src/os/libc/musl.h\"")
  add_link_options(LINKER:--eh-frame-hdr)
endif()

set(libc_sources "")
if(NOT RONDO_GLIBC)
  file(GLOB libc_sources CONFIGURE_DEPENDS src/os/libc/any_*.c src/os/libc/musl_*.c)
elseif(RONDO_PORTABLE)
  file(GLOB libc_sources CONFIGURE_DEPENDS src/os/libc/any_*.c src/os/libc/glibc_*.c)
endif()
add_library(rondo_preloaded INTERFACE)
if(NOT libc_sources)
  add_library(rondo_libc INTERFACE)
  return()
endif()
add_library(rondo_libc STATIC ${libc_sources})
target_include_directories(rondo_libc PRIVATE src)
target_compile_options(rondo_libc PRIVATE -fno-lto -U_FORTIFY_SOURCE)
target_link_libraries(rondo_preloaded INTERFACE rondo_libc)
target_link_options(rondo_preloaded INTERFACE LINKER:--exclude-libs=ALL)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  # libgcc, which calls it, is linked after the archive.
  target_link_options(rondo_libc INTERFACE LINKER:--undefined=__getauxval)
endif()
if(NOT RONDO_GLIBC)
  link_libraries($<BUILD_INTERFACE:rondo_libc>)
endif()
if(NOT RONDO_PORTABLE)
  return()
endif()

# Has the preloaded libraries need `soname`, and take from it the functions in ARGN, each given as
# name@version. They are linked to a stand-in, whose file name keeps it out of their RPATH.
function(rondo_need_library soname)
  set(stub ${PROJECT_BINARY_DIR}/stubs/${soname}.stub)
  set(source "")
  set(versions "")
  foreach(symbol IN LISTS ARGN)
    string(REGEX MATCH "(.*)@(.*)" symbol ${symbol})
    string(APPEND source "void ${CMAKE_MATCH_1}(void) {}\n")
    string(APPEND names_${CMAKE_MATCH_2} "${CMAKE_MATCH_1}; ")
    list(APPEND versions ${CMAKE_MATCH_2})
  endforeach()
  list(REMOVE_DUPLICATES versions)
  set(script "RONDO_STUB {};\n")
  foreach(version IN LISTS versions)
    string(APPEND script "${version} { ${names_${version}}};\n")
  endforeach()
  file(CONFIGURE OUTPUT ${stub}.c CONTENT "${source}")
  file(CONFIGURE OUTPUT ${stub}.map CONTENT "${script}")
  if(${stub}.map IS_NEWER_THAN ${stub})
    execute_process(COMMAND ${CMAKE_C_COMPILER} -w -shared -nostdlib -fPIC ${stub}.c -o ${stub}
                            -Wl,-soname,${soname} -Xlinker --version-script=${stub}.map
                    COMMAND_ERROR_IS_FATAL ANY)
  endif()
  target_link_libraries(rondo_preloaded INTERFACE ${stub})
endfunction()

if(NOT RONDO_GLIBC)
  # musl takes both names for its own, whereas glibc would fail on musl's name, libc.so.
  target_link_options(rondo_preloaded INTERFACE -nolibc LINKER:-z,lazy)
  target_link_libraries(rondo_preloaded INTERFACE -Wl,--no-as-needed)
  rondo_need_library(libdl.so.2)
  rondo_need_library(libpthread.so.0)
  return()
endif()

# glibc 2.32 to 2.34 moved the functions of libpthread and libdl into libc, under new versions. This
# takes the newest version of each that 2.28 has, from the library that has it there.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libc.so.6 OUTPUT_VARIABLE libc
                OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${libc} OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " (_*pthread_|sem_|dl)[a-z0-9_]+@@GLIBC_2\\.3[2-4]" moved "${symbols}")
set(old_functions "")
foreach(symbol IN LISTS moved)
  string(REGEX REPLACE " (.*)@@.*" "\\1" name ${symbol})
  string(REGEX MATCHALL " ${name}@GLIBC_2\\.(1?[0-9]|2[0-8])(\\.[0-9])?\n" old "${symbols}")
  list(SORT old COMPARE NATURAL)
  list(POP_BACK old newest)
  string(STRIP "${newest}" newest)
  list(APPEND old_functions ${newest})
endforeach()
set(dl_functions ${old_functions})
list(FILTER dl_functions INCLUDE REGEX ^dl)
list(FILTER old_functions EXCLUDE REGEX ^dl)
if(moved)
  # Under LTO the linker learns too late which of them are needed.
  target_link_libraries(rondo_preloaded INTERFACE -Wl,--no-as-needed)
  rondo_need_library(libdl.so.2 ${dl_functions})
  rondo_need_library(libpthread.so.0 ${old_functions})
endif()

# The C library without its dynamic linker, which musl would look for in vain.
target_link_options(rondo_preloaded INTERFACE -nolibc)
target_link_libraries(rondo_preloaded INTERFACE -l:libc.so.6 -l:libc_nonshared.a)
