target_sources(sluice_sim PRIVATE hostlist.c hosts.c ibnetdiscover.c site.c slurm.c survey.c up_down.c)
