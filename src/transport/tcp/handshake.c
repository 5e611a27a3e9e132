#include "transport/tcp/handshake.h"

#include "base/clock.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "transport/outsider.h"

#include <errno.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Strangers cannot use up the descriptors. A rank that is dropped with them dials again. */
enum { MOST_UNPROVEN = 128 };

enum stage {
    CONNECTING,
    AWAITS_CHALLENGE,
    AWAITS_WELCOME,
    AWAITS_HELLO,
    AWAITS_PROOF,
    AWAITS_VERDICT
};

struct handshake {
    struct sl_link link;
    struct sl_socket socket;
    enum stage stage;
    int peer; /* SL_NO_PEER until a caller has said hello. */
    int64_t since_ns;
    struct sl_attempt *attempt;
    struct sl_hello hello;
    struct sl_challenge challenge;
    unsigned char proof[SL_PROOF_BYTES];
    size_t received_bytes; /* Of what the stage awaits. */
};

static struct sl_socket listener = {.fd = -1}, outer_listener = {.fd = -1};
static struct sl_list handshakes; /* Oldest first. */

static struct handshake *handshake_of(struct sl_link *link)
{
    return SL_CONTAINER_OF(link, struct handshake, link);
}

static bool is_dialled(const struct handshake *handshake)
{
    return handshake->stage < AWAITS_HELLO;
}

static bool is_unproven_caller(const struct handshake *handshake)
{
    return handshake->stage == AWAITS_HELLO || handshake->stage == AWAITS_PROOF;
}

/* Of two peers, this is true at just one. */
static bool is_lower_than(int peer)
{
    return sl_is_outsider(peer) ? sl_job.id < sl_identity_of(peer).job : sl_job.rank < peer;
}

static const unsigned char *secret_of(const struct handshake *handshake)
{
    return sl_is_outsider(handshake->peer) ? sl_secret_with(handshake->peer) : sl_secret();
}

/* Whom a hello claims to be from, or SL_NO_PEER if nobody could have sent it. */
static int caller_of(const struct sl_hello *hello)
{
    struct sl_identity caller = {.rank = hello->from};
    memcpy(&caller.job, hello->job, sizeof caller.job);
    if (caller.job == 0)
        return listener.fd >= 0 && sl_hello_is_plausible(hello, sl_job.rank, sl_job.size)
                   ? hello->from
                   : SL_NO_PEER;
    if (hello->magic != SL_WIRE_MAGIC || hello->stripe > SL_MAIN_CONNECTION ||
        caller.job == sl_job.id)
        return SL_NO_PEER;
    int peer = sl_peer_called(caller);
    return peer != SL_NO_PEER && sl_card_of(peer) ? peer : SL_NO_PEER;
}

static void drop(struct handshake *handshake, const char *cause)
{
    if (handshake->attempt) {
        handshake->attempt->is_under_way = false;
        handshake->attempt->failure = cause;
    }
    sl_socket_close(&handshake->socket);
    sl_list_remove(&handshakes, &handshake->link);
    free(handshake);
    if (!handshakes.first)
        sl_transport_on_holding(false);
}

/* A new socket's buffer takes these few bytes whole. If it has failed, the next read says so. */
static void say(struct handshake *handshake, const void *bytes, size_t count, enum stage next)
{
    send(handshake->socket.fd, bytes, count, MSG_NOSIGNAL);
    handshake->stage = next;
    handshake->since_ns = sl_now_ns();
}

static void finish(struct handshake *handshake)
{
    struct sl_connection *connection = sl_connection_to(handshake->peer);
    int fd = sl_socket_release(&handshake->socket), stripe = (int)handshake->hello.stripe;
    bool was_dialled = is_dialled(handshake);
    drop(handshake, NULL);
    sl_connection_adopt(connection, fd, stripe, was_dialled);
}

/* The lower rank keeps the first main connection that gets here, and says so on it. */
static void give_verdict(struct handshake *handshake)
{
    const struct sl_connection *connection = sl_connection_to(handshake->peer);
    if (connection->socket.fd >= 0 || connection->has_ended) {
        drop(handshake, "another connection came first");
        return;
    }
    say(handshake, "", 1, handshake->stage);
    finish(handshake);
}

static bool is_proved(const struct handshake *handshake, enum sl_prover prover,
                      const unsigned char *proof)
{
    unsigned char expected[SL_PROOF_BYTES];
    sl_prove(secret_of(handshake), prover, &handshake->hello, &handshake->challenge, expected);
    return sodium_memcmp(proof, expected, sizeof expected) == 0;
}

static void take_hello(struct handshake *handshake)
{
    struct sl_challenge *challenge = &handshake->challenge;
    handshake->peer = caller_of(&handshake->hello);
    if (handshake->peer == SL_NO_PEER) {
        drop(handshake, NULL);
        return;
    }
    challenge->version = SL_WIRE_VERSION;
    randombytes_buf(challenge->nonce, sizeof challenge->nonce);
    sl_prove(secret_of(handshake), SL_LISTENER, &handshake->hello, challenge, challenge->proof);
    say(handshake, challenge, sizeof *challenge, AWAITS_PROOF);
}

static void take_challenge(struct handshake *handshake)
{
    if (!is_proved(handshake, SL_LISTENER, handshake->challenge.proof)) {
        drop(handshake, "what listens there is not of this job");
    } else if (handshake->challenge.version != SL_WIRE_VERSION) {
        drop(handshake, "it runs a version of Sluice with another wire format");
    } else {
        sl_prove(secret_of(handshake), SL_DIALER, &handshake->hello, &handshake->challenge,
                 handshake->proof);
        say(handshake, handshake->proof, sizeof handshake->proof, AWAITS_WELCOME);
    }
}

static void take_proof(struct handshake *handshake)
{
    bool is_main = handshake->hello.stripe == SL_MAIN_CONNECTION;
    if (!is_proved(handshake, SL_DIALER, handshake->proof) ||
        handshake->hello.version != SL_WIRE_VERSION) {
        drop(handshake, NULL);
    } else if (is_main && is_lower_than(handshake->peer)) {
        give_verdict(handshake);
    } else {
        say(handshake, "", 1, AWAITS_VERDICT);
        if (!is_main)
            finish(handshake);
    }
}

static void take_welcome(struct handshake *handshake)
{
    if (handshake->hello.stripe == SL_MAIN_CONNECTION && is_lower_than(handshake->peer))
        give_verdict(handshake);
    else
        finish(handshake);
}

static const struct {
    size_t offset, bytes; /* Of what is awaited, within the handshake. */
    void (*take)(struct handshake *handshake);
} STAGES[] = {
    [AWAITS_CHALLENGE] = {offsetof(struct handshake, challenge), sizeof(struct sl_challenge),
                          take_challenge},
    [AWAITS_WELCOME] = {offsetof(struct handshake, proof), 1, take_welcome},
    [AWAITS_HELLO] = {offsetof(struct handshake, hello), sizeof(struct sl_hello), take_hello},
    [AWAITS_PROOF] = {offsetof(struct handshake, proof), SL_PROOF_BYTES, take_proof},
    [AWAITS_VERDICT] = {offsetof(struct handshake, proof), 1, finish},
};

static void take_connected(struct handshake *handshake)
{
    int error = 0;
    getsockopt(handshake->socket.fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    if (error) {
        drop(handshake, strerror(error));
        return;
    }
    if (handshake->attempt)
        handshake->attempt->has_connected = true;
    say(handshake, &handshake->hello, sizeof handshake->hello, AWAITS_CHALLENGE);
    sl_socket_watch(&handshake->socket, EPOLLIN);
}

static void on_ready(struct sl_socket *socket, uint32_t events SL_UNUSED)
{
    struct handshake *handshake = SL_CONTAINER_OF(socket, struct handshake, socket);
    if (handshake->stage == CONNECTING) {
        take_connected(handshake);
        return;
    }
    size_t missing = STAGES[handshake->stage].bytes - handshake->received_bytes;
    char *place = (char *)handshake + STAGES[handshake->stage].offset + handshake->received_bytes;
    ssize_t bytes = recv(socket->fd, place, missing, 0);
    if (bytes == 0 || (bytes < 0 && errno != EAGAIN)) {
        drop(handshake, bytes ? strerror(errno) : "what listens there hung up");
    } else if (bytes == (ssize_t)missing) {
        handshake->received_bytes = 0;
        STAGES[handshake->stage].take(handshake);
    } else if (bytes > 0) {
        handshake->received_bytes += (size_t)bytes;
    }
}

static struct handshake *begin(int fd, enum stage stage)
{
    struct handshake *handshake = sl_alloc(sizeof *handshake);
    *handshake = (struct handshake){.socket = {.fd = fd, .on_ready = on_ready},
                                    .stage = stage,
                                    .peer = SL_NO_PEER,
                                    .since_ns = sl_now_ns()};
    /* The other side must not have to wait for this program's next call. */
    if (!handshakes.first)
        sl_transport_on_holding(true);
    sl_list_append(&handshakes, &handshake->link);
    if (fd >= 0) {
        sl_socket_configure(fd);
        sl_socket_watch(&handshake->socket, stage == CONNECTING ? EPOLLOUT : EPOLLIN);
    }
    return handshake;
}

void sl_dial(int peer, const struct sl_candidate *candidate, int stripe, struct sl_attempt *attempt)
{
    const struct sockaddr *address = &candidate->address.any;
    int fd = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool is_going =
        fd >= 0 && (connect(fd, address, sizeof candidate->address) == 0 || errno == EINPROGRESS);
    const char *failure = strerror(errno);
    struct handshake *handshake = begin(fd, CONNECTING);
    handshake->peer = peer;
    handshake->hello = (struct sl_hello){.magic = SL_WIRE_MAGIC,
                                         .version = SL_WIRE_VERSION,
                                         .from = sl_job.rank,
                                         .to = (int32_t)sl_identity_of(peer).rank,
                                         .stripe = (uint32_t)stripe};
    if (sl_is_outsider(peer))
        memcpy(handshake->hello.job, &sl_job.id, sizeof sl_job.id);
    randombytes_buf(handshake->hello.nonce, sizeof handshake->hello.nonce);
    handshake->attempt = attempt;
    if (attempt)
        *attempt = (struct sl_attempt){.is_under_way = true};
    if (!is_going)
        drop(handshake, failure);
}

static void drop_with(int peer, bool only_attempts)
{
    for (struct sl_link *link = handshakes.first; link;) {
        struct handshake *handshake = handshake_of(link);
        link = link->next;
        if (handshake->peer == peer && (handshake->attempt || !only_attempts))
            drop(handshake, NULL);
    }
}

void sl_abandon_dials(int peer)
{
    drop_with(peer, true);
}

void sl_drop_handshakes_with(int peer)
{
    drop_with(peer, false);
}

bool sl_awaits_verdict(int peer)
{
    for (struct sl_link *link = handshakes.first; link; link = link->next)
        if (handshake_of(link)->stage == AWAITS_VERDICT && handshake_of(link)->peer == peer)
            return true;
    return false;
}

/* If its answer is there, it is this rank that has been slow. */
static bool is_slow(const struct handshake *handshake, int64_t cutoff_ns)
{
    return handshake->since_ns < cutoff_ns &&
           recv(handshake->socket.fd, &(char){0}, 1, MSG_PEEK) <= 0;
}

/* Drops those from before `cutoff_ns`, and the oldest beyond `most`. */
static void drop_unproven(int64_t cutoff_ns, int most)
{
    for (struct sl_link *link = handshakes.last; link;) {
        struct handshake *handshake = handshake_of(link);
        link = link->previous;
        if (is_unproven_caller(handshake) && (most-- <= 0 || is_slow(handshake, cutoff_ns)))
            drop(handshake, NULL);
    }
}

void sl_drop_slow_callers(int64_t now_ns)
{
    drop_unproven(now_ns - sl_patience_ns(), MOST_UNPROVEN);
    /* Nor may a host that fell silent in mid-handshake pass for a busy one. */
    for (struct sl_link *link = handshakes.first; link;) {
        struct handshake *handshake = handshake_of(link);
        link = link->next;
        if (handshake->stage != CONNECTING && sl_socket_is_unanswered(handshake->socket.fd))
            drop(handshake, "no answer");
    }
}

static void on_caller(struct sl_socket *socket, uint32_t events SL_UNUSED)
{
    drop_unproven(0, MOST_UNPROVEN - 1);
    int fd = accept4(socket->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0)
        begin(fd, AWAITS_HELLO);
    else if (errno == EMFILE || errno == ENFILE)
        sl_die("cannot accept a peer's connection: %s (see ulimit -n)", strerror(errno));
}

/* A wide one takes both families. */
static int open_socket(bool is_wide, union sl_address *address)
{
    *address = (union sl_address){.v6 = {.sin6_family = AF_INET6}};
    int flags = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;
    int fd = is_wide ? socket(AF_INET6, flags, 0) : -1;
    if (fd >= 0) {
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
        return fd;
    }
    address->v4.sin_family = AF_INET;
    address->v4.sin_addr.s_addr = htonl(is_wide ? INADDR_ANY : INADDR_LOOPBACK);
    return socket(AF_INET, flags, 0);
}

sl_status sl_open_listener(bool is_wide, int *fd, uint16_t *port)
{
    union sl_address address;
    socklen_t length = sizeof address;
    int made = open_socket(is_wide, &address);
    if (made < 0 || bind(made, &address.any, length) != 0 || listen(made, SOMAXCONN) != 0 ||
        getsockname(made, &address.any, &length) != 0) {
        sl_status status = sl_fail_errno("cannot listen for TCP connections");
        if (made >= 0)
            close(made);
        return status;
    }
    *fd = made;
    *port = ntohs(address.v4.sin_port);
    return SL_OK;
}

static sl_status listen_on(struct sl_socket *socket, bool is_wide, uint16_t *port)
{
    *socket = (struct sl_socket){.fd = -1, .on_ready = on_caller};
    sl_status status = sl_open_listener(is_wide, &socket->fd, port);
    if (status == SL_OK)
        sl_socket_watch(socket, EPOLLIN);
    return status;
}

sl_status sl_listen(uint16_t *port)
{
    return listen_on(&listener, sl_job.host_count > 1, port);
}

sl_status sl_listen_for_outsiders(int *fd, uint16_t *port)
{
    sl_status status = listen_on(&outer_listener, sl_addresses_offer(), port);
    *fd = outer_listener.fd;
    return status;
}

int sl_listener_fd(void)
{
    return listener.fd;
}

void sl_handshakes_stop(void)
{
    sl_socket_close(&listener);
    sl_socket_close(&outer_listener);
    for (struct sl_link *link = handshakes.first; link;) {
        struct handshake *handshake = handshake_of(link);
        link = link->next;
        drop(handshake, NULL);
    }
}
