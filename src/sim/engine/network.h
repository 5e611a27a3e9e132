/* What the parts of a run may ask of the engine.
 *
 * Every call of a part is made for one device, and may look at and change only what belongs to that
 * device: its ports, and the part's own state for it. Devices are not visited in the order of time,
 * and may be in other processes; they learn of each other by packets and signals alone. */
#ifndef SL_SIM_ENGINE_NETWORK_H
#define SL_SIM_ENGINE_NETWORK_H
#include "sim/base/packet.h"
#include "sim/base/units.h"

struct sim_network;

int64_t sim_now(const struct sim_network *network);

/* The device's own stream, for base/random.h. */
uint64_t *sim_device_random(struct sim_network *network);

/* Queues a copy of the packet in the device, whose own queue has no limit. Calls no workload back
 * before it returns. */
void sim_send(struct sim_network *network, const struct sim_packet *packet);

/* The node's workload gets on_timer then, or at once if that is past. A timer cannot be taken back:
 * let a stale one find nothing to do. */
void sim_set_timer(struct sim_network *network, int64_t at_ps, uint32_t token);

/* How long the port takes to send so many bytes. */
int64_t sim_port_time(const struct sim_network *network, int port, int64_t bytes);

/* The bytes that wait to leave by a port, and those that its credits show to wait beyond it. */
int64_t sim_port_backlog(const struct sim_network *network, int port);

/* The bytes of the longest packet. */
int sim_packet_limit(const struct sim_network *network);
/* Those of a usual one, in which routings count their thresholds. */
int sim_mean_packet(const struct sim_network *network);

/* Tells the routing at the other end of the port's link. That takes its latency, and no bandwidth.
 */
void sim_signal_routing(struct sim_network *network, int port, const struct sim_packet *signal);

/* For a part's `finish`, if stale timers have outlasted the work: figures were taken until then. */
void sim_end_figures(struct sim_network *network, int64_t at_ps);

/* Adds the numbers of all processes, each of which must call this. Only for a part's `finish`. */
void sim_sum(struct sim_network *network, int64_t *numbers, size_t count);

#endif
