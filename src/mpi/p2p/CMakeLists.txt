target_sources(sluice_mpi PRIVATE attached.c batch.c bsend.c callers.c complete.c errand.c
                                  exchange.c generalized.c match.c priority.c probe.c protocol.c
                                  receipt.c receive.c request.c request_needs.c send.c snapshot.c
                                  stall.c start.c task.c unexpected.c)
