/* Finding the longest packet that a path carries, with no help from ICMP. Data goes only in lengths
 * that a probe has shown to arrive, and in the safe length again if those begin to vanish. */
#ifndef SL_POLICY_RELIABLE_MTU_H
#define SL_POLICY_RELIABLE_MTU_H
#include <stdint.h>

enum { SL_MOST_PROBES = 5 };

/* Lengths are those of UDP's payload. */
struct sl_mtu {
    uint16_t bytes;
    uint16_t ceiling_bytes; /* What the first link allows, once the caller has set it. */
    uint8_t rounds;
    int64_t probe_at_ns, fell_at_ns;
};

/* For a sender that has long data. Gives the lengths of the probes that are due, and their count.
 */
int sl_mtu_plan_probes(struct sl_mtu *mtu, int64_t now_ns, uint16_t lengths[SL_MOST_PROBES]);
void sl_mtu_on_echo(struct sl_mtu *mtu, uint32_t probe_bytes, int64_t echo_ns);
void sl_mtu_fall_back(struct sl_mtu *mtu, int64_t now_ns);

#endif
