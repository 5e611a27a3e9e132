add_library(sluice_policy STATIC consensus.c credit.c wait_for.c)
target_link_libraries(sluice_policy PUBLIC sluice_base)
