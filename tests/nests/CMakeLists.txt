find_library(JANSSON_LIBRARY jansson REQUIRED)
target_link_libraries(nests_interpreter_program PRIVATE ${JANSSON_LIBRARY})
