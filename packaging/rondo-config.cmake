# find_package(rondo) gives rondo::rondo, the shared library, and rondo::static.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/rondo-targets.cmake")
