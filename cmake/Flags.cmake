# Compiler settings for everything in the project.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE RONDO_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -fno-strict-aliasing -fno-semantic-interposition)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # Lets a prefetch ask for a line to write to. A processor that lacks this ignores it.
  add_compile_options(-mprfchw)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  add_compile_options(-mbranch-protection=standard)
endif()
if(RONDO_WERROR)
  add_compile_options(-Werror)
endif()

if(RONDO_SANITIZE STREQUAL "address")
  set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
  set(sanitizer_library libasan.so)
elseif(RONDO_SANITIZE STREQUAL "thread")
  set(sanitizer_flags -fsanitize=thread)
  set(sanitizer_library libtsan.so)
  # TSan does not model fences, which liburing's header uses to order accesses with the kernel's.
  add_compile_options($<$<C_COMPILER_ID:GNU>:-Wno-tsan>)
elseif(RONDO_SANITIZE)
  message(FATAL_ERROR "RONDO_SANITIZE is '${RONDO_SANITIZE}'; use address or thread")
endif()
if(RONDO_SANITIZE)
  add_compile_options(${sanitizer_flags} -fno-omit-frame-pointer)
  add_link_options(${sanitizer_flags})
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=${sanitizer_library}
                  OUTPUT_VARIABLE RONDO_SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

# Only the library and the layer use these: a callback's path crosses several of their files.
set(lto_flags "")
if(RONDO_LTO AND CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT RONDO_SANITIZE
   AND CMAKE_BUILD_TYPE MATCHES "^Rel")
  set(lto_flags -flto=auto)
endif()
