target_sources(sluice_mpi PRIVATE batch.c bsend.c complete.c exchange.c match.c probe.c protocol.c
                                  receive.c request.c send.c stall.c start.c task.c unexpected.c)
