# The programs of the subdirectories. Those for libuv run on the layer.
function(add_faults_test name subject)
  add_executable(faults_${name}_test ${ARGN})
  set_target_properties(faults_${name}_test PROPERTIES OUTPUT_NAME ${name}_test)
  target_link_libraries(faults_${name}_test PRIVATE faults_helpers support_helpers ${subject}
                                                    ${CMOCKA_LIBRARY})
  target_compile_options(faults_${name}_test PRIVATE -O0)
  add_dependencies(faults_${name}_test rondo support_on_backend_program)
  if(subject STREQUAL UV_LIBRARY)
    set(launcher $<TARGET_FILE:rondo> run --)
  endif()
  rondo_add_test_per_backend(faults/${name} ${launcher} $<TARGET_FILE:faults_${name}_test>)
endfunction()

# These tests spend their time in the kernel, and would take longer to optimise than to run.
target_compile_options(faults_helpers PRIVATE -O0)

file(GLOB layer_sources CONFIGURE_DEPENDS layer/*.c)
add_faults_test(layer ${UV_LIBRARY} ${layer_sources})
add_faults_test(hostile_library rondo_private hostile/library_test.c hostile/world.c)
add_faults_test(hostile_layer ${UV_LIBRARY} hostile/layer_test.c)
