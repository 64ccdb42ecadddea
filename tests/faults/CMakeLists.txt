# The sweep of the layer is a program for libuv, unlike the other tests of this directory.
file(GLOB layer_sources CONFIGURE_DEPENDS layer/*.c)
add_executable(faults_layer_test ${layer_sources})
set_target_properties(faults_layer_test PROPERTIES OUTPUT_NAME layer_test)
target_link_libraries(faults_layer_test PRIVATE faults_helpers support_helpers ${UV_LIBRARY}
                                                ${CMOCKA_LIBRARY})
add_dependencies(faults_layer_test rondo support_on_backend_program)
rondo_add_test_per_backend(faults/layer $<TARGET_FILE:rondo> run --
                           $<TARGET_FILE:faults_layer_test>)

# These spend their time in the kernel, and would take longer to optimise than to run.
foreach(target faults_helpers faults_layer_test)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
