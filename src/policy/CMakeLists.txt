add_library(sluice_policy STATIC congestion.c consensus.c credit.c drr.c wait_for.c)
target_link_libraries(sluice_policy PUBLIC sluice_base)
