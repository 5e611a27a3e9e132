target_sources(sluice_sim PRIVATE page.c)
sluice_embed(sluice_sim simulation.js)
