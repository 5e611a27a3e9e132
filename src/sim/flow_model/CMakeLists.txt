target_sources(sluice_sim PRIVATE demand.c exchange.c model.c study.c)
