add_library(sluice_policy STATIC credit.c)
target_link_libraries(sluice_policy PUBLIC sluice_base)
