target_sources(sluice_sim PRIVATE controller.c figures.c flows.c plan.c sender.c)
