target_sources(sluice_sim PRIVATE demand.c dragonfly.c exchange.c model.c study.c tree.c)
