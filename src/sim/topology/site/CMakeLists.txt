target_sources(sluice_sim PRIVATE hostlist.c hosts.c ibnetdiscover.c site.c slurm.c slurm_text.c survey.c up_down.c)
