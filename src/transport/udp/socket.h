/* The rank's socket, and the system calls that move many packets at once. */
#ifndef SL_TRANSPORT_UDP_SOCKET_H
#define SL_TRANSPORT_UDP_SOCKET_H
#include "policy/reliable/packet.h"
#include "transport/address.h"

#include <sys/socket.h>

enum { SL_TRAIN_BYTES = 65507, SL_TRAIN_PACKETS = 64, SL_BATCH_TRAINS = 8 };

extern int sl_udp_fd;

/* SL_TRAIN_PACKETS, or 1 where the kernel or the card cannot cut a train up. */
extern int sl_udp_most_packets;

/* In a job on one host it is on loopback alone. */
sl_status sl_udp_open(uint16_t *port);
void sl_udp_close(void);

/* How much payload can wait in it to be read. */
int32_t sl_udp_capacity_bytes(void);

/* Packets to one address, all of one length but the last. The kernel handles them as one. */
struct sl_train {
    const union sl_address *to;
    struct iovec *parts;
    size_t part_count;
    uint16_t packet_bytes; /* Zero if there is just one. */
    uint8_t priority;
};

/* Returns how many have gone, or are lost. The socket is too full for the rest. */
int sl_udp_send(const struct sl_train *trains, int count);
bool sl_udp_has_space(void);

/* True if it had none when it was last tried. */
extern bool sl_udp_is_full;

/* A train that has arrived. The caller sets the parts. */
struct sl_landing {
    struct iovec *parts;
    size_t part_count;
    union sl_address from;
    size_t bytes, packet_bytes;
    enum sl_mark mark;
    int64_t arrived_ns; /* At this host, where the controller needs that. */
};

/* Has a socket give whole trains, with what the controller needs to know of them. */
void sl_udp_prepare_to_receive(int fd);

/* Returns how many it has filled, and if any, the time. */
int sl_udp_receive(int fd, struct sl_landing *landings, int count, int64_t *now_ns);

/* The kernel stamps arrivals by the wall clock. Call this now and then, in case that is set. */
void sl_udp_compare_clocks(void);

struct sl_udp_route {
    uint16_t packet_bytes; /* The longest that the first link takes, or zero if it is not known. */
    struct in_addr source; /* Zero unless it is IPv4. */
};
struct sl_udp_route sl_udp_route_to(const union sl_address *to);

/* From the first call on, gives the addresses at which nobody listened to a packet. */
bool sl_udp_take_refusal(union sl_address *address);

#endif
