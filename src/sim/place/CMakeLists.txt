target_sources(sluice_sim PRIVATE bisection.c forest.c orders.c prediction.c puzzle.c search.c swaps.c)
