/* The relay: mpiexec on another host, started there by ssh or srun. It takes its orders and all
 * else over its standard input and output, forks that host's agents, and passes messages on.
 *
 * It never blocks on the front or on a rank, so it goes on beating however busy either is. When the
 * front falls silent or leaves, it kills what it started. */
#ifndef SL_LAUNCH_RELAY_H
#define SL_LAUNCH_RELAY_H

/* The only argument of an mpiexec that is to be a relay. */
#define SL_RELAY_OPTION "--sluice-relay"

/* A relay's first words. What comes before them is a login script's. The number after the version
 * rises with any change to link.h or orders.h. */
#define SL_RELAY_MARK "\1sluice-relay "
#define SL_RELAY_VERSION SL_VERSION "/1"
#define SL_RELAY_GREETING SL_RELAY_MARK SL_RELAY_VERSION "\n"

/* Returns the exit status. */
int sl_relay_run(void);

#endif
