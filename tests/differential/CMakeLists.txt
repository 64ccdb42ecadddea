add_library(differential_stalls MODULE stalls/stalls.c)
set_target_properties(differential_stalls PROPERTIES PREFIX "" OUTPUT_NAME stalls)
