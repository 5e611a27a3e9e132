/* Copies the queues, credits and connections to the logbook, where they outlive the rank.
 *
 * That is done only by a rank that has nothing else to do, or has failed, and takes a bounded
 * time. The caller owns the engine. */
#ifndef SL_MPI_P2P_SNAPSHOT_H
#define SL_MPI_P2P_SNAPSHOT_H

/* Between these two, the layers below must be running. */
void sl_snapshots_start(void);
void sl_snapshots_stop(void);

/* Takes one unless the last is only a few milliseconds old. */
void sl_snapshot_if_due(void);

#endif
