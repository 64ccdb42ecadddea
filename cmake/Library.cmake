# librondo.a and librondo.so, from every source under src/.

find_package(Threads REQUIRED)
find_library(URING_LIBRARY uring REQUIRED)
find_library(URING_ARCHIVE NAMES liburing.a uring REQUIRED)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX /src/os/libc/)
add_library(rondo_objects OBJECT ${library_sources})
target_include_directories(rondo_objects PUBLIC include PRIVATE src)
# The join below needs machine code, whatever a distribution's or a parent project's flags say.
target_compile_options(rondo_objects PRIVATE -fno-lto ${lto_flags})
target_link_libraries(rondo_objects PUBLIC ${URING_LIBRARY} Threads::Threads)

# The objects are joined into one, in which only rondo_* stays global. A static library of the
# separate objects would let its inner names clash with a program's.
# The command and the tests link that object. The libraries get a copy in which the functions of
# include/rondo/private are local too.
# A portable copy takes in what another machine may lack: liburing, the unwinder and src/os/libc.
set(joined ${PROJECT_BINARY_DIR}/rondo_joined.o)
set(public ${PROJECT_BINARY_DIR}/rondo_public.o)
file(GLOB private_headers CONFIGURE_DEPENDS include/rondo/private/*.h)
set(bundled "")
set(RONDO_NEEDS_LIBRARIES -luring)
if(RONDO_PORTABLE)
  set(bundled ${URING_ARCHIVE} -lgcc_eh)
  set(RONDO_NEEDS_LIBRARIES "")
endif()
if(libc_sources)
  list(APPEND bundled $<TARGET_FILE:rondo_libc>)
endif()
add_custom_command(
  OUTPUT ${joined} ${public}
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -T ${CMAKE_CURRENT_LIST_DIR}/joined.ld ${lto_flags}
          $<$<BOOL:${lto_flags}>:-flinker-output=nolto-rel>
          $<TARGET_OBJECTS:rondo_objects> -o ${joined}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${joined}
  COMMAND grep -ohP "^RONDO_PRIVATE [^(]*\\b\\Krondo_\\w+(?=\\()" ${private_headers} > ${public}.local
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib ${joined} ${bundled} -o ${public}
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=rondo_* --localize-symbols=${public}.local
          ${public}
  DEPENDS rondo_libc rondo_objects $<TARGET_OBJECTS:rondo_objects> ${CMAKE_CURRENT_LIST_DIR}/joined.ld
  COMMENT "Joining the library's objects"
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(rondo_joined DEPENDS ${joined})

add_library(rondo_static STATIC ${public})
add_library(rondo_shared SHARED ${public})
foreach(library rondo_static rondo_shared)
  add_dependencies(${library} rondo_joined)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME rondo LINKER_LANGUAGE C)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE ${RONDO_NEEDS_LIBRARIES} Threads::Threads)
endforeach()
target_link_libraries(rondo_shared PRIVATE rondo_preloaded)

set(version_script ${CMAKE_CURRENT_LIST_DIR}/librondo.map)
set_target_properties(rondo_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                                              LINK_DEPENDS ${version_script})
target_link_options(rondo_shared PRIVATE LINKER:--version-script=${version_script}
                                         LINKER:-Bsymbolic-functions)

add_library(rondo::rondo ALIAS rondo_shared)
add_library(rondo::static ALIAS rondo_static)
