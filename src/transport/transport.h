/* What a transport does: it moves messages to peers, reliably and in order, and nothing more.
 *
 * A message is a short head and a body of any length. The head goes to a handler, which says where
 * the body lands. A peer is a rank of the job, this process included, or an outsider (outsider.h).
 * The caller owns the engine, except in sl_transport_sleep. */
#ifndef SL_TRANSPORT_H
#define SL_TRANSPORT_H
#include "base/copy.h"
#include "base/logbook.h"
#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>

enum { SL_HEAD_WORDS = 5, SL_HEAD_BYTES = SL_HEAD_WORDS * sizeof(uint64_t), SL_HANDLER_LIMIT = 32 };

/* Where a body comes from or goes: one run of memory or, where `move` is set, a layout that only
 * its owner knows. `move` fills or empties `chunk`, which holds the body from `offset` on; it is
 * called in order, and once for each byte, but a sender's again if the network has refused them. */
struct sl_body {
    char *start;
    size_t bytes;
    void (*move)(struct sl_body *body, size_t offset, void *chunk, size_t bytes);
};

/* Fills `chunk` from a body that is being sent. With no bytes, there need be no body. */
SL_INLINE void sl_body_read(struct sl_body *body, size_t offset, void *chunk, size_t bytes)
{
    if (bytes == 0)
        return;
    if (body->move)
        body->move(body, offset, chunk, bytes);
    else
        sl_copy(chunk, body->start + offset, bytes);
}

/* Where a body lands. Whatever is beyond body.bytes is dropped. */
struct sl_sink {
    struct sl_body body;
    void (*done)(struct sl_sink *sink);
};

/* Called when a message's head arrives. Returns where the body goes, or NULL to drop it. If the
 * whole body has come too, `whole_body` points at it, and the handler may use it in place. A
 * handler may send, but does not poll or wait. The head is aligned to 8 bytes. */
typedef struct sl_sink *sl_handler(int peer, const void *head, const void *whole_body,
                                   size_t body_bytes);
extern sl_handler *sl_handlers[SL_HANDLER_LIMIT];

/* Where a message stands in its caller's queue, for a transport that sends several as one. */
enum sl_queue_place { SL_UNQUEUED, SL_QUEUED_LAST, SL_QUEUED_BEFORE_MORE };

struct sl_outgoing {
    struct sl_body body;
    size_t pushed_bytes;
    uint8_t handler;
    uint8_t head_bytes; /* A multiple of 8. */
    bool may_be_passed; /* See sl_transport_lets_short_pass. */
    uint8_t place;      /* An sl_queue_place. */
    uint64_t head[SL_HEAD_WORDS];
};

/* The annex is zeroed memory that all ranks of the host share, for the layers above. */
sl_status sl_transport_start(size_t annex_bytes_each);

/* Returns a descriptor that is readable while the network needs a poll although the program may
 * have nothing under way, as when a peer calls; or -1. Called once, when polls are allowed. */
int sl_transport_open_door(void);

/* Makes sl_own_card, and lets outsiders call from now on. Gives one more door. Called once. */
sl_status sl_transport_open_up(int *door);
bool sl_transport_is_open(void);

/* Raises sl_peer_limit, once the transport is open. */
void sl_transport_grow(int peer_limit);

/* Frees an outsider's number, unless this process is still in touch with it. */
bool sl_transport_try_forget(int peer);

/* As sl_try_burial, for a rank that the network reaches. */
bool sl_transport_try_bury(int peer);

/* True if this process has a network, be it only for outsiders. */
bool sl_transport_polls_network(void);

/* Fills in the rest for the peer that is set. Returns false if the network has no dealings with it.
 */
bool sl_transport_describe(struct sl_logged_connection *connection);

/* From now on a peer that hangs up has merely finished first, unless it still owes this rank a
 * message, by the count that the caller keeps here. */
void sl_transport_begin_closing(void);
void sl_transport_count_owed(int peer, int change);

/* True while something that has been sent may not have arrived. */
bool sl_transport_is_sending(void);
void sl_transport_stop(void);

/* Sends a short message whole, or sends nothing and returns false. It may come between two pushes
 * of another message to the same peer only if it has no body. */
bool sl_transport_try_send(int peer, uint8_t handler, const void *head, size_t head_bytes,
                           const void *body, size_t body_bytes);

/* Sends as much as there is space for. Returns true when the message has gone entirely. */
bool sl_transport_push(int peer, struct sl_outgoing *message);

/* True if any short message may come between two pushes to this peer, and then arrives first. */
bool sl_transport_lets_short_pass(int peer);

/* A hint, before any of them is pushed, that several peers are about to get this very body. */
void sl_transport_expect_copy(int peer, const char *start, size_t bytes);

enum sl_priority { SL_PRIORITY_LOW, SL_PRIORITY_NORMAL, SL_PRIORITY_HIGH };

/* For a network that has priorities. While it is NULL, all messages have the normal one. */
extern enum sl_priority (*sl_transport_priority_of)(uint8_t handler, const void *head);

/* Takes in a piece of a message, if any has come. */
bool sl_transport_poll(void);

/* The piece that sl_transport_poll would take next. */
struct sl_arrival {
    int peer;
    uint8_t handler; /* SL_HANDLER_LIMIT unless the piece is a whole message. */
    const void *head, *body;
    size_t body_bytes;
    uint32_t space_bytes, tray; /* The transport's own notes of what skipping frees. */
};

/* For a caller that awaits one kind of message, and spares the handler by using it in place.
 * Peeking returns false if nothing has come. A whole message that was used is then skipped. */
bool sl_transport_peek(struct sl_arrival *arrival);
void sl_transport_skip(const struct sl_arrival *arrival);

struct sl_sleep {
    uint32_t ticket;
    int fd;
    int64_t timeout_ns;
};

/* To sleep: arm, say which peers are awaited for space, look once more for work, then sleep on the
 * ticket. A peer's action that races with the arming may go unnoticed, which spares every sender a
 * fence; the first sleep after arming must therefore be short. A ticket equal to the last one
 * means that the transport has been armed all along. */
uint32_t sl_transport_arm(void);
void sl_transport_await_space(int peer);
struct sl_sleep sl_transport_prepare_sleep(uint32_t ticket, int64_t timeout_ns);
void sl_transport_sleep(struct sl_sleep sleep);

/* Until then congestion holds this rank's sends back, so a wait is unlikely to be short. */
extern int64_t sl_transport_lull_ends_ns;

/* True if the network cannot end a sleep. For a rank that has nothing under way. */
bool sl_transport_must_be_polled(void);

/* Ends this process's sleeps, and spares the peers the cost of waking it. */
void sl_transport_wake(void);

/* The lowest rank that shares memory with the peer: itself, if no lower one does. */
int sl_transport_first_sharing(int peer);

/* True if the host has more of the job's ranks than CPUs for them. The same on all of them. */
bool sl_host_is_crowded(void);

/* A small number that two ranks of the job share just if shared memory carries their messages. */
int sl_memory_domain(int peer);

/* These are the same on all ranks. A job is crowded if it has one host, and that is. */
bool sl_job_has_network(void);
bool sl_job_is_crowded(void);
bool sl_job_can_multicast(void);

/* Brackets a time in which a network has work that only a later poll will finish, such as bytes to
 * send. Returns true if that poll will come soon even while the program computes. Brackets nest. */
extern bool (*sl_transport_on_holding)(bool is_holding);

#endif
