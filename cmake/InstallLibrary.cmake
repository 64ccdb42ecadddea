# The component `library`: both libraries, the headers, and what CMake and pkg-config find them by.
# No file names the prefix, so it may be moved.

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)

set_target_properties(rondo_shared PROPERTIES EXPORT_NAME rondo)
set_target_properties(rondo_static PROPERTIES EXPORT_NAME static)
install(TARGETS rondo_shared rondo_static EXPORT rondo-targets)
install(DIRECTORY include/ TYPE INCLUDE PATTERN private EXCLUDE)

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/rondo)
set(version_file ${PROJECT_BINARY_DIR}/packaging/rondo-config-version.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY AnyNewerVersion)
install(EXPORT rondo-targets NAMESPACE rondo:: DESTINATION ${package_dir})
install(FILES packaging/rondo-config.cmake ${version_file} DESTINATION ${package_dir})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(packaging/rondo.pc.in packaging/rondo.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/packaging/rondo.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
