# What is installed beside the command, and the packages that CPack makes. docs/install.md describes
# them.

# The man page and the completions are made from the command's --help.
file(GLOB help_parts CONFIGURE_DEPENDS help/*)
function(install_from_help format file directory)
  add_custom_command(
    OUTPUT ${file}
    COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/help/convert ${format} ${file}
            ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:rondo>
    DEPENDS rondo ${help_parts}
    VERBATIM)
  target_sources(rondo-help PRIVATE ${file})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${directory})
endfunction()

add_custom_target(rondo-help ALL)
install_from_help(man rondo.1 ${CMAKE_INSTALL_MANDIR}/man1)
install_from_help(bash rondo ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install_from_help(zsh _rondo ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install_from_help(fish rondo.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/README.md TYPE DOC OPTIONAL)
# These are linked into the command, so their notices go with it.
set(c_library musl)
if(RONDO_GLIBC)
  set(c_library libc6)
endif()
foreach(library libjansson liburing zlib1g ${c_library})
  file(GLOB notice ${CMAKE_SYSROOT}/usr/share/doc/${library}/copyright
                   ${CMAKE_SYSROOT}/usr/share/doc/${library}-dev/copyright)
  list(POP_FRONT notice first)
  install(FILES ${first} TYPE DOC RENAME LICENSE.${library})
endforeach()

# For npm-prepare.
file(WRITE ${PROJECT_BINARY_DIR}/platform linux-${RONDO_PLATFORM})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  if(RONDO_GLIBC)
    list(APPEND CPACK_GENERATOR DEB)
  endif()
  set(CPACK_SOURCE_GENERATOR "")
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_SYSTEM_NAME linux-${RONDO_PLATFORM})
  set(CPACK_PACKAGE_CONTACT "The rondo project")
  set(CPACK_PACKAGE_DESCRIPTION
      "rondo runs Node.js, and other programs that use libuv, on its own event loop,
and traces, explores and replays the order of their callbacks. This package
has the command, the C library and its headers.")
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/DebianLayout.cmake)

  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  string(REPLACE "x86_64" amd64 architecture ${CMAKE_SYSTEM_PROCESSOR})
  string(REPLACE "aarch64" arm64 CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${architecture})
  if(RONDO_PORTABLE)
    # The headers of glibc 2.38 and later bring in symbols of their own release.
    include(CheckTypeSize)
    set(CMAKE_EXTRA_INCLUDE_FILES features.h)
    check_type_size("char[__GLIBC_MINOR__ > 37 ? __GLIBC_MINOR__ : 28]" GLIBC_NEEDED)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.${GLIBC_NEEDED})")
  else()
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  endif()
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/triggers)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
  # addr2line names a C program's callbacks in a trace.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS binutils)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS nodejs)
  include(CPack)
endif()
