# libFuzzer comes with Clang, so `make fuzz` has a build of its own. In others, these are only linted.

set(recording_dir ${CMAKE_CURRENT_BINARY_DIR}/recording-dir)
file(CONFIGURE OUTPUT ${recording_dir}/loop-1 CONTENT "")
add_compile_definitions(RECORDING_DIR="${recording_dir}")
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/uv)
target_compile_definitions(fuzz_helpers PRIVATE RECORDING_DIR="${recording_dir}")
target_include_directories(fuzz_helpers PRIVATE ${PROJECT_SOURCE_DIR})
if(NOT RONDO_FUZZ)
  set_target_properties(fuzz_helpers PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

# A small library with each kind of hash table, for the ELF fuzzer to start from.
add_custom_target(fuzzers)
foreach(style gnu sysv)
  add_library(fuzz_seed_${style} MODULE ../cli/hosts/stand_in.c)
  target_compile_options(fuzz_seed_${style} PRIVATE -g0 -fno-sanitize=all -fvisibility=default)
  target_link_options(fuzz_seed_${style} PRIVATE -fno-sanitize=all -nostdlib
                      LINKER:--hash-style=${style},-z,noseparate-code,-z,norelro)
  add_dependencies(fuzzers fuzz_seed_${style})
endforeach()

add_compile_options(-fsanitize=fuzzer-no-link)
set(parsers cli/duration.c cli/message.c cli/program.c cli/trace/*.c src/loop/names.c
            src/schedule/decisions.c src/search/token.c ${survey_sources})
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB parsers CONFIGURE_DEPENDS ${parsers})
add_library(fuzz_parsers STATIC ${parsers} served_file.c views.c)

foreach(name duration elf recording saved_trace token)
  add_executable(fuzz_${name} ${name}.c)
  set_target_properties(fuzz_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_parsers ${JANSSON_ARCHIVE} ${ZLIB_ARCHIVE})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
target_link_options(fuzz_recording PRIVATE LINKER:--wrap=fopen,--wrap=posix_spawnp)
target_link_options(fuzz_saved_trace PRIVATE LINKER:--wrap=fopen)
