/* A transport for the peers that shared memory does not reach. A job uses at most one.
 *
 * The operations keep the contracts of their namesakes in transport.h. None blocks for long, and
 * a peer is connected to on first use: until then, sends to it report that there is no space. A
 * peer that cannot be reached, or is lost, ends the job through sl_network_lost. */
#ifndef SL_TRANSPORT_NETWORK_H
#define SL_TRANSPORT_NETWORK_H
#include "transport/transport.h"

struct sl_network {
    /* Gives this rank's address to sl_boot_put. The caller runs the barrier that follows; the
     * other ranks' addresses and sl_secret can be had only after that. */
    sl_status (*start)(void);

    /* Called once, after that barrier. */
    int (*open_door)(void);

    /* Every rank has finished with every other, though its last message may still be on its way. */
    void (*stop)(void);

    bool (*try_send)(int peer, uint8_t handler, const void *head, size_t head_bytes,
                     const void *body, size_t body_bytes);

    /* A peer has one unfinished message at most, which is pushed again until it has gone. */
    bool (*push)(int peer, struct sl_outgoing *message);

    /* Takes in a bounded amount, and sends what it has accepted and held back. */
    bool (*poll)(void);

    /* Returns a descriptor that becomes readable when a poll or a refused send could succeed, or
     * -1. Lowers the limit, which is never SL_FOREVER, to when it must be polled regardless. */
    int (*prepare_to_sleep)(int64_t *limit_ns);

    /* True while bytes that it has accepted may not have arrived. */
    bool (*is_sending)(void);

    bool (*describe)(struct sl_logged_connection *connection);

    /* As sl_try_burial. Only a network that has it serves a job that survives failures. */
    bool (*try_bury)(int peer);

    void (*expect_copy)(int peer, const char *start, size_t bytes); /* May be NULL. */
    bool lets_short_pass;
};

/* Publishes the secret and this host's name, and starts the network. */
sl_status sl_network_start(const struct sl_network *network);
void sl_network_stop(const struct sl_network *network);

/* Says "lost rank R on HOST: " and the cause, and ends the job. */
SL_COLD _Noreturn void sl_network_lost(int peer, const char *format, ...) SL_PRINTF(2);

/* The same, unless the job survives failures. The peer may then be dead, which is for the launcher
 * to say: the job ends only if sl_network_check_doubts finds that it has not, long afterwards. */
void sl_network_doubt(int peer, const char *cause);
void sl_network_check_doubts(int64_t now_ns);

/* As sl_network_lost, for a peer whose bytes make no sense. */
SL_COLD _Noreturn void sl_network_corrupt(int peer, const char *cause);

/* True once this rank has begun its last barrier: a peer that hangs up has then merely finished. */
extern bool sl_network_is_closing;

/* Ends the job unless that is closing, and can do so without this peer. */
void sl_network_hung_up(int peer);

/* Random, and known to the job's ranks alone. It comes through the launcher, on first use. */
enum { SL_SECRET_BYTES = 32 };
const unsigned char *sl_secret(void);

#endif
