# The rondo command, from every source under cli/.

# `rondo info` makes the layer's own survey of a program.
set(survey_sources uv/attach/elf_image.c uv/attach/functions.c uv/attach/survey.c)
add_library(rondo_survey STATIC ${survey_sources})
target_include_directories(rondo_survey PUBLIC uv)

find_library(JANSSON_ARCHIVE NAMES libjansson.a jansson REQUIRED)
find_library(ZLIB_ARCHIVE NAMES libz.a z REQUIRED)
file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(rondo ${command_sources})
file(RELATIVE_PATH private_dir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/rondo)
target_compile_definitions(rondo PRIVATE PRIVATE_DIR_FROM_BIN="${private_dir}"
                                         SANITIZER_RUNTIME="${RONDO_SANITIZER_RUNTIME}")
# Each shared library would add to the start of every command, so these are linked in.
target_link_libraries(rondo PRIVATE rondo_survey ${joined} ${URING_ARCHIVE} ${JANSSON_ARCHIVE}
                                    ${ZLIB_ARCHIVE} gcc_eh $<$<NOT:$<BOOL:${RONDO_GLIBC}>>:rondo_libc>)
# The C library too, where its archive is installed. A static glibc cannot look up host names, and
# its linker warns of the library's call, which the command never reaches.
include(CheckLinkerFlag)
check_linker_flag(C -static-pie RONDO_HAS_STATIC_LIBC)
if(RONDO_PORTABLE AND RONDO_HAS_STATIC_LIBC)
  target_link_options(rondo PRIVATE $<IF:$<BOOL:${RONDO_GLIBC}>,-static-pie,-static>
                                    LINKER:--wrap=getaddrinfo,--defsym=__wrap_getaddrinfo=abort)
endif()
target_include_directories(rondo PRIVATE include)
add_dependencies(rondo rondo_joined rondo-uv)

install(TARGETS rondo)
