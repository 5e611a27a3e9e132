target_sources(sluice_mpi PRIVATE access.c control.c datarep.c disk.c file.c hints.c move.c
               open.c operation.c pieces.c roster.c seek.c shared.c stage.c tiling.c
               two_phase.c view.c window.c)
