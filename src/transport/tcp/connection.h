/* The state that this rank has for a peer that it talks to, and the parts that work on it. */
#ifndef SL_TRANSPORT_TCP_CONNECTION_H
#define SL_TRANSPORT_TCP_CONNECTION_H
#include "base/buffer.h"
#include "base/list.h"
#include "transport/burst.h"
#include "transport/deliver.h"
#include "transport/frame.h"
#include "transport/tcp/socket.h"
#include "transport/tcp/wire.h"

/* Stripes run one way, from the rank that dialled them. */
struct sl_stripe {
    struct sl_socket socket;
    struct sl_connection *connection;
};

struct sl_stripes {
    struct sl_stripe out[SL_MOST_STRIPES], in[SL_MOST_STRIPES];
};

struct sl_connection {
    struct sl_link link;     /* In sl_connections. */
    struct sl_socket socket; /* Its descriptor is -1 until the handshake is over. */
    int peer;
    bool has_ended;
    struct sl_dialling *dialling; /* While this rank is trying the peer's addresses. */
    struct sl_stripes *stripes;   /* NULL until there is one. */

    struct {
        struct sl_buffer pending; /* Accepted, and not yet written. */
        struct sl_buffer later;   /* Accepted while a body is under way, and due after it. */
        struct sl_link link;      /* In the list of those that have bytes pending. */
        bool is_listed, is_in_body, has_sought_stripes;
        uint8_t stripes, body_stripes; /* Those that are open, and those of the current body. */
        struct sl_burst burst;
    } out;

    struct {
        struct sl_frame_reader reader;
        struct sl_incoming body;
        uint8_t stripes;        /* Of the current body. */
        struct sl_buffer saved; /* Read from the connection, and due after that body. */
    } in;
};

extern struct sl_list sl_connections;

static inline struct sl_connection *sl_connection_of(struct sl_link *link)
{
    return SL_CONTAINER_OF(link, struct sl_connection, link);
}

void sl_connections_start(void);
void sl_connections_stop(void);

/* Before sl_peer_limit rises to this. */
void sl_connections_grow(int peer_limit);

/* Returns true if there is no connection to the peer, or none any more. */
bool sl_connection_try_forget(int peer);

/* As sl_transport_describe. */
bool sl_connection_describe(struct sl_logged_connection *logged);

/* As sl_try_burial. The connection stays, as one that has ended. */
bool sl_connection_try_bury(int peer);

/* Made on first use. */
struct sl_connection *sl_connection_to(int peer);

/* Gives the connection a descriptor that has passed the handshake. */
void sl_connection_adopt(struct sl_connection *connection, int fd, int stripe, bool is_dialled);

/* The peer has hung up (`error` is zero), or the connection has failed. Ends the job, unless that
 * is ending anyway or survives failures, or the peer is an outsider. */
void sl_connection_end(struct sl_connection *connection, int error);

/* tcp/send.c */
bool sl_tcp_try_send(int peer, uint8_t handler, const void *head, size_t head_bytes,
                     const void *body, size_t body_bytes);
bool sl_tcp_push(int peer, struct sl_outgoing *message);
void sl_tcp_push_farewell(struct sl_connection *connection);
bool sl_tcp_flush(void);

/* tcp/receive.c. Each takes in a bounded amount, and returns true if there was any. */
bool sl_tcp_receive_buffered(void);
bool sl_tcp_receive(struct sl_connection *connection);
bool sl_tcp_has_buffered(void);

/* The connection that is likeliest to bring the next message, or NULL. */
extern struct sl_connection *sl_awaited_connection;

/* Once the connections are gone: forget the bytes that were theirs. */
void sl_tcp_stop_receiving(void);
void sl_tcp_stop_sending(void);

#endif
