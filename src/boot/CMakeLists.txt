add_library(sluice_boot STATIC boot.c pmi.c)
target_link_libraries(sluice_boot PUBLIC sluice_base)
