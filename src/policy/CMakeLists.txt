add_library(sluice_policy STATIC congestion.c consensus.c credit.c drr.c rlcc_trees.c wait_for.c
    reliable/mtu.c reliable/packet.c reliable/receiver.c reliable/segment.c reliable/sender.c)
target_link_libraries(sluice_policy PUBLIC sluice_base)
