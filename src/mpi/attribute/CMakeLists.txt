add_library(sluice_attribute STATIC attribute.c name.c)
target_link_libraries(sluice_attribute PUBLIC sluice_base)
