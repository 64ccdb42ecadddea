# CMAKE_TOOLCHAIN_FILE for another processor or for musl, with Debian's compilers. It takes
#   RONDO_ARCH     x86_64 or aarch64
#   RONDO_LIBC     glibc or musl
#   RONDO_SYSROOT  for another processor: its libraries, as cmake/fetch-sysroot unpacks them

set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES RONDO_ARCH RONDO_LIBC RONDO_SYSROOT)
set(CMAKE_C_COMPILER ${RONDO_ARCH}-linux-gnu-gcc)
set(CMAKE_LIBRARY_ARCHITECTURE ${RONDO_ARCH}-linux-gnu)

if(RONDO_SYSROOT)
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_SYSTEM_PROCESSOR ${RONDO_ARCH})
  set(CMAKE_SYSROOT ${RONDO_SYSROOT})
  set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
  set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
  set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${RONDO_ARCH})
endif()

if(RONDO_LIBC STREQUAL "musl")
  # What musl-gcc passes to GCC, with its paths under the sysroot (%R).
  file(READ "${RONDO_SYSROOT}/usr/lib/${RONDO_ARCH}-linux-musl/musl-gcc.specs" specs)
  string(REPLACE "/usr/" "%R/usr/" specs "${specs}")
  # Its shared C library is in /lib, which in a sysroot is no link to /usr/lib.
  string(REPLACE "-L%R/usr/" "-L%R/lib/${RONDO_ARCH}-linux-musl -L%R/usr/" specs "${specs}")
  file(WRITE ${CMAKE_BINARY_DIR}/musl.specs "${specs}")
  # Debian builds no library for musl, so the kernel's headers and the others' are glibc's copies.
  set(headers "${RONDO_SYSROOT}/usr/include")
  set(CMAKE_C_FLAGS_INIT "-specs \"${CMAKE_BINARY_DIR}/musl.specs\" -idirafter \"${headers}\" \
-idirafter \"${headers}/${CMAKE_LIBRARY_ARCHITECTURE}\"")
  list(APPEND CMAKE_LIBRARY_PATH /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
endif()
