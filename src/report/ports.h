/* The counters of a host's Ethernet and InfiniBand ports, from sysfs. They count the traffic of
 * every process on the host. */
#ifndef SL_REPORT_PORTS_H
#define SL_REPORT_PORTS_H
#include <stdint.h>

enum { SL_MOST_PORTS = 32, SL_PORT_LABEL_BYTES = 72 };

enum sl_port_kind { SL_PORT_ETHERNET, SL_PORT_INFINIBAND, SL_PORT_KINDS };

enum sl_port_counter {
    SL_PORT_SENT_BYTES,
    SL_PORT_RECEIVED_BYTES,
    SL_PORT_WAIT_TICKS, /* With data to send and no credit. InfiniBand alone has these. */
    SL_PORT_DROPS,
    SL_PORT_ERRORS,
    SL_PORT_COUNTERS
};

struct sl_port_counts {
    uint64_t of[SL_PORT_COUNTERS];
    uint64_t gaps; /* A bit for each counter that was reset, stuck at its limit, or unreadable. */
};

struct sl_port_total {
    char name[SL_PORT_LABEL_BYTES]; /* As in "eth0" or "mlx5_0:1". */
    uint64_t kind;                  /* enum sl_port_kind */
    uint64_t bits_per_s;            /* Zero if the port does not say. */
    struct sl_port_counts counts;
};

struct sl_port_watch;

/* Finds the ports that are up under `sysfs`, which is "/sys" but in tests, and counts from now. */
struct sl_port_watch *sl_port_watch_open(const char *sysfs);
void sl_port_watch_close(struct sl_port_watch *watch);

/* Returns what all the ports together have counted since the last reading. */
struct sl_port_counts sl_port_watch_read(struct sl_port_watch *watch);

/* Gives each port's counts up to the last reading, and returns how many ports there are. */
int sl_port_watch_totals(const struct sl_port_watch *watch, const struct sl_port_total **totals);

#endif
