/* The libfabric transport alone. Every rank sends every other a seeded series of messages, of all
 * lengths, from and into memory with and without gaps, and checks their order and every byte.
 *
 * With an argument:
 *     strict   the provider behaves as strict.h says
 *     litter   frames that must be dropped come first
 *     revoke   rank 0 takes back memory that it has lent, so rank 1's read fails */
#include "base/clock.h"
#include "boot/boot.h"
#include "strict.h"
#include "support/random.h"
#include "transport/fabric/fabric.h"
#include "transport/fabric/peer.h"
#include "transport/require.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MESSAGES = 150, MOST_BYTES = 700000, MOST_RANKS = 16, UNTOUCHED = 0xee, DATA = 0, NOTE = 1 };

struct plan {
    size_t bytes, kept_bytes;
    bool source_has_gaps, sink_has_gaps, is_dropped;
};

static struct partner {
    struct sl_outgoing message;
    struct sl_sink sink;
    uint64_t sent, received, notes_sent, notes_received;
    bool is_pushing, is_receiving;
    char source[MOST_BYTES], target[MOST_BYTES + 1];
} partners[MOST_RANKS];

static const struct sl_network *const network = &sl_fabric_network;

static bool on_holding(bool is_holding)
{
    static bool was_holding;
    require(is_holding != was_holding, "the bracketing of held bytes");
    was_holding = is_holding;
    return false;
}

static struct plan plan_of(int sender, int receiver, uint64_t number)
{
    enum { ROOM = SL_FRAME_BYTES - sizeof(struct sl_frame_label) - sizeof number };
    static const int edges[] = {0, 1, ROOM, ROOM + 1, 64 * SL_KIB, 64 * SL_KIB + 1, MOST_BYTES};
    static const int bounds[] = {64, 64, 4096, 70000, MOST_BYTES};
    uint64_t seed = (number * MOST_RANKS + (uint64_t)sender) * MOST_RANKS + (uint64_t)receiver;
    int bytes = number < SL_COUNT_OF(edges)
                    ? edges[number]
                    : random_below(&seed, bounds[number % SL_COUNT_OF(bounds)]);
    struct plan plan = {.bytes = (size_t)bytes};
    plan.kept_bytes = (size_t)(random_below(&seed, 5) ? bytes : random_below(&seed, bytes + 1));
    plan.source_has_gaps = random_below(&seed, 4) == 0;
    plan.sink_has_gaps = random_below(&seed, 3) == 0;
    plan.is_dropped = random_below(&seed, 10) == 0;
    return plan;
}

/* Message N's body is the part of this that starts at N. */
static char noise[MOST_BYTES + MESSAGES];

static void gather(struct sl_body *body, size_t offset, void *chunk, size_t bytes)
{
    struct partner *partner = SL_CONTAINER_OF(body, struct partner, message.body);
    memcpy(chunk, partner->source + offset, bytes);
}

static void scatter(struct sl_body *body, size_t offset, void *chunk, size_t bytes)
{
    memcpy(SL_CONTAINER_OF(body, struct partner, sink.body)->target + offset, chunk, bytes);
}

static void on_landed(struct sl_sink *sink)
{
    struct partner *partner = SL_CONTAINER_OF(sink, struct partner, sink);
    require(partner->is_receiving, "one landing a message");
    require(memcmp(partner->target, noise + partner->received, sink->body.bytes) == 0, "the body");
    require(partner->target[sink->body.bytes] == (char)UNTOUCHED, "the end of the sink");
    partner->is_receiving = false;
    partner->received++;
}

static struct sl_sink *on_data(int peer, const void *head, const void *whole_body SL_UNUSED,
                               size_t body_bytes)
{
    struct partner *partner = &partners[peer];
    struct plan plan = plan_of(peer, sl_job.rank, partner->received);
    require(!partner->is_receiving && *(const uint64_t *)head == partner->received, "order");
    require(body_bytes == plan.bytes, "the length");
    if (plan.is_dropped) {
        partner->received++;
        return NULL;
    }
    memset(partner->target, UNTOUCHED, plan.kept_bytes + 1);
    struct sl_body whole = {partner->target, plan.kept_bytes, NULL};
    struct sl_body with_gaps = {NULL, plan.kept_bytes, scatter};
    partner->sink = (struct sl_sink){plan.sink_has_gaps ? with_gaps : whole, on_landed};
    partner->is_receiving = true;
    return &partner->sink;
}

static struct sl_sink *on_note(int peer, const void *head, const void *whole_body SL_UNUSED,
                               size_t body_bytes SL_UNUSED)
{
    require(*(const uint64_t *)head == partners[peer].notes_received++, "the order of notes");
    return NULL;
}

static void prepare_message(int peer)
{
    struct partner *partner = &partners[peer];
    struct plan plan = plan_of(sl_job.rank, peer, partner->sent);
    memcpy(partner->source, noise + partner->sent, plan.bytes);
    struct sl_body whole = {partner->source, plan.bytes, NULL};
    struct sl_body with_gaps = {NULL, plan.bytes, gather};
    partner->message = (struct sl_outgoing){.body = plan.source_has_gaps ? with_gaps : whole,
                                            .handler = DATA,
                                            .head_bytes = sizeof partner->sent,
                                            .head = {partner->sent}};
    partner->is_pushing = true;
}

/* Each message has a note, which goes after its first push and so passes an unfinished body. */
static bool send_some(int peer)
{
    struct partner *partner = &partners[peer];
    uint64_t before = partner->sent + partner->notes_sent;
    if (!partner->is_pushing && partner->sent < MESSAGES)
        prepare_message(peer);
    if (partner->is_pushing && network->push(peer, &partner->message)) {
        partner->is_pushing = false;
        partner->sent++;
    }
    if (partner->notes_sent < partner->sent + partner->is_pushing)
        partner->notes_sent +=
            network->try_send(peer, NOTE, &partner->notes_sent, sizeof(uint64_t), NULL, 0);
    return partner->sent + partner->notes_sent > before;
}

/* A sleep that lasts to its limit has missed its cue. */
static void poll_or_sleep(void)
{
    const int64_t long_ns = 20 * (int64_t)SL_NS_PER_S;
    int64_t limit_ns = long_ns;
    if (network->poll())
        return;
    struct pollfd wanted = {network->prepare_to_sleep(&limit_ns), POLLIN, 0};
    int ready = poll(&wanted, 1, (int)(limit_ns / SL_NS_PER_MS));
    require(ready != 0 || limit_ns < long_ns, "waking");
}

static bool is_finished(void)
{
    for (int peer = 0; peer < sl_job.size; peer++) {
        const struct partner *partner = &partners[peer];
        uint64_t total =
            partner->sent + partner->received + partner->notes_sent + partner->notes_received;
        /* The loan of a body that is dropped has yet to be returned. */
        if (peer != sl_job.rank && (total < 4 * MESSAGES || sl_fabric_peer(peer)->is_lending))
            return false;
    }
    return true;
}

static void exchange(void)
{
    for (;;) {
        bool moved = false;
        for (int peer = 0; peer < sl_job.size; peer++)
            moved |= peer != sl_job.rank && send_some(peer);
        if (is_finished())
            return;
        if (!moved)
            poll_or_sleep();
    }
}

static void on_litter_sent(struct sl_fabric_operation *send, size_t bytes SL_UNUSED)
{
    send->peer = NULL;
}

static void send_raw(struct sl_fabric_peer *peer, struct sl_frame_label label, size_t bytes)
{
    static char buffer[SL_FRAME_BYTES];
    memset(buffer, UNTOUCHED, sizeof buffer);
    memcpy(buffer, &label, sizeof label);
    struct sl_fabric_operation send = {.complete = on_litter_sent, .peer = peer};
    while (!sl_fabric_was_posted(
        peer, fi_send(sl_fabric.endpoint, buffer, bytes, NULL, sl_fabric_address_of(peer), &send)))
        poll_or_sleep();
    while (send.peer)
        poll_or_sleep();
}

/* Any of these, if believed, would be a note out of order. There are more than receive buffers. */
static void litter(void)
{
    struct sl_fabric_peer *peer = sl_fabric_peer((sl_job.rank + 1) % sl_job.size);
    struct sl_frame_label good = {SL_FRAME_VERSION, SL_FRAME_FIRST, NOTE, .head_bytes = 8,
                                  .sender = (uint32_t)sl_job.rank};
    memcpy(good.tag, peer->tag_to, sizeof good.tag);
    struct sl_frame_label bad[] = {good, good, good, good, good};
    bad[0].tag[SL_FRAME_TAG_BYTES - 1] ^= 1;
    memcpy(bad[1].tag, peer->tag_from, sizeof good.tag);
    bad[2].sender = (uint32_t)peer->rank;
    bad[3].sender = (uint32_t)sl_job.size;
    bad[4].version++;
    for (size_t i = 0; i < 2 * SL_FABRIC_RECEIVES; i++)
        send_raw(peer, bad[i % SL_COUNT_OF(bad)], sizeof good + good.head_bytes);
    send_raw(peer, good, sizeof good - 1);
    send_raw(peer, good, SL_FRAME_BYTES);
}

static struct sl_sink *on_revoked(int peer, const void *head SL_UNUSED,
                                  const void *whole_body SL_UNUSED, size_t body_bytes)
{
    partners[peer].sink = (struct sl_sink){{partners[peer].target, body_bytes, NULL}, on_landed};
    return &partners[peer].sink;
}

_Noreturn static void revoke_a_loan(void)
{
    sl_handlers[DATA] = on_revoked;
    if (sl_job.rank == 0) {
        struct sl_outgoing message = {.body = {noise, MOST_BYTES, NULL}, .handler = DATA};
        while (!network->push(1, &message) && sl_fabric_peer(1)->loan_state != SL_LOAN_SENT)
            poll_or_sleep();
        sl_fabric_release(&sl_fabric_peer(1)->lent);
    }
    for (;;)
        poll_or_sleep();
}

static int count_inheritable(void)
{
    int count = 0;
    for (int fd = 0; fd < 1024; fd++)
        count += fcntl(fd, F_GETFD) == 0;
    return count;
}

static void start_as_guest(void)
{
    struct sigaction before[NSIG] = {0}, after[NSIG] = {0};
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);
    int inheritable = count_inheritable();
    if (sl_network_start(network) != SL_OK)
        sl_die("%s", sl_failure_text());
    require(count_inheritable() == inheritable, "close-on-exec");
    for (int number = 1; number < NSIG; number++) {
        sigaction(number, NULL, &after[number]);
        require(after[number].sa_handler == before[number].sa_handler, "the program's handler");
    }
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (char)random_next(&seed);
    sl_handlers[DATA] = on_data;
    sl_handlers[NOTE] = on_note;
    sl_transport_on_holding = on_holding;
    require(sl_boot_start() == SL_OK && sl_job.size <= MOST_RANKS, "the start");
    if (access("/dev/infiniband", F_OK) != 0 && access("/dev/cxi0", F_OK) != 0)
        require(!sl_fabric_has_rdma() && !sl_libfabric.version, "no card, and nothing loaded");
    if (strcmp(mode, "strict") == 0)
        strict_begin();
    start_as_guest();
    int inheritable = count_inheritable();
    require(sl_boot_barrier() == SL_OK, "the barrier");
    if (strcmp(mode, "litter") == 0)
        litter();
    if (strcmp(mode, "revoke") == 0)
        revoke_a_loan();
    exchange();
    require(count_inheritable() == inheritable, "close-on-exec of later sockets");
    sl_network_is_closing = true;
    network->stop();
    if (strcmp(mode, "strict") == 0)
        strict_end();
    return sl_boot_finish() == SL_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
