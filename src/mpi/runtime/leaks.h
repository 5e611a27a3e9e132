/* SLUICE_CHECK: what the program has left behind when the library stops. */
#ifndef SL_MPI_RUNTIME_LEAKS_H
#define SL_MPI_RUNTIME_LEAKS_H

/* Warns of requests and objects that were not freed, and of messages that were not received. */
void sl_report_leaks(void);

#endif
