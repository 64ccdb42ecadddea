# CPack runs this on the staged files. It puts them where Debian looks for them.

if(CPACK_GENERATOR STREQUAL "DEB")
  set(share "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")
  file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
  file(RENAME "${share}/doc/rondo/LICENSE" "${share}/doc/rondo/copyright")
  execute_process(COMMAND gzip -9n "${share}/man/man1/rondo.1" COMMAND_ERROR_IS_FATAL ANY)
endif()
