# Somebody else's project. It fetches rondo from RONDO_URL, or else finds an installed one.

cmake_minimum_required(VERSION 3.21)
project(consumer C)

if(RONDO_URL)
  include(FetchContent)
  FetchContent_Declare(rondo GIT_REPOSITORY "${RONDO_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(rondo)
else()
  find_package(rondo 0.1 REQUIRED)
endif()

add_executable(shared app.c)
target_link_libraries(shared PRIVATE rondo::rondo)
add_executable(static app.c)
target_link_libraries(static PRIVATE rondo::static)
install(TARGETS static)
