/* Receiving a public stream's messages: the steps, and the packets that wait for an extract.
 *
 * Bytes reach their steps straight from the transport if the thread that runs the engine is
 * extracting and nothing from before is kept. Otherwise they are kept, in order of arrival. */
#include "stream/public.h"

#include "base/copy.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "sluice.h"
#include "stream/engine.h"
#include "stream/flow.h"

#include <stdlib.h>

/* The state of the message that one sender's steps are working on. */
struct sluice_stream {
    size_t unseen_bytes; /* Zero between messages. */
    char *place;
    size_t place_bytes; /* Zero within a message whose rest is being dropped. */
    sluice_step *next;
    void *context;
};

struct kept {
    struct sl_link link;
    struct sl_packet_head head;
    int peer;
    size_t charged_bytes; /* The whole packet, of which the first part may have been fed. */
    size_t bytes;
    char data[];
};

struct sender {
    struct sluice_stream stream;
    struct sl_sink sink; /* Of the packet that is arriving. */
    struct sl_packet_head head;
    struct kept *keeping; /* Where that packet goes, once it cannot go straight to its steps. */
    size_t keeping_from;
};

static struct {
    sluice_step *first;
    void *context;
} channels[SLUICE_CHANNELS];

static bool is_running;
static struct sender *senders; /* Made for the first packet. */
static struct sl_list kept_packets;
static sluice_stream *stepping;
static size_t extracted_total, packets_total;
static SL_THREAD_LOCAL bool is_extracting;

static void run_step(sluice_stream *stream, sluice_step *step, void *context)
{
    /* A step may ask for no bytes, and the one after it is then due at once. */
    while (step) {
        stream->place = NULL;
        stream->place_bytes = 0;
        stream->next = NULL;
        stepping = stream;
        step(stream, context);
        stepping = NULL;
        step = stream->place_bytes == 0 ? stream->next : NULL;
        context = stream->context;
    }
}

static void feed(int peer, const struct sl_packet_head *head, const char *data, size_t bytes)
{
    sluice_stream *stream = &senders[peer].stream;
    extracted_total += bytes;
    packets_total++;
    if (stream->unseen_bytes == 0) {
        if (!channels[head->channel].first)
            sl_die("rank %d sent a message on channel %d, which has no step: call sluice_listen",
                   peer, (int)head->channel);
        stream->unseen_bytes = head->message_bytes;
        run_step(stream, channels[head->channel].first, channels[head->channel].context);
    }
    while (bytes > 0 && stream->place_bytes > 0) {
        size_t part = SL_MIN(bytes, stream->place_bytes);
        sl_copy(stream->place, data, part);
        stream->place += part;
        stream->place_bytes -= part;
        stream->unseen_bytes -= part;
        data += part;
        bytes -= part;
        if (stream->place_bytes == 0)
            run_step(stream, stream->next, stream->context);
    }
    stream->unseen_bytes -= bytes;
}

static bool may_feed(void)
{
    return is_extracting && !kept_packets.first;
}

static int peer_of(const struct sender *sender)
{
    return (int)(sender - senders);
}

static void start_keeping(struct sender *sender, size_t offset)
{
    size_t bytes = sender->sink.body.bytes - offset;
    sender->keeping = sl_alloc(sizeof(struct kept) + bytes);
    *sender->keeping = (struct kept){.head = sender->head, .peer = peer_of(sender), .bytes = bytes};
    sender->keeping_from = offset;
}

static void take_chunk(struct sl_body *body, size_t offset, void *chunk, size_t bytes)
{
    struct sender *sender = SL_CONTAINER_OF(body, struct sender, sink.body);
    if (!sender->keeping && !may_feed())
        start_keeping(sender, offset);
    if (sender->keeping)
        sl_copy(sender->keeping->data + (offset - sender->keeping_from), chunk, bytes);
    else
        feed(peer_of(sender), &sender->head, chunk, bytes);
}

static void finish_packet(struct sl_sink *sink)
{
    struct sender *sender = SL_CONTAINER_OF(sink, struct sender, sink);
    if (sink->body.bytes == 0)
        take_chunk(&sink->body, 0, NULL, 0);
    sl_count_up(SL_PACKETS_RECEIVED, 1);
    if (!sender->keeping) {
        sl_flow_consume(peer_of(sender), sink->body.bytes);
        return;
    }
    sender->keeping->charged_bytes = sink->body.bytes;
    sl_flow_keep(peer_of(sender), sink->body.bytes);
    sl_list_append(&kept_packets, &sender->keeping->link);
    sender->keeping = NULL;
}

static struct sl_sink *on_packet(int peer, const void *head, const void *whole_body SL_UNUSED,
                                 size_t body_bytes)
{
    if (!senders)
        senders = sl_alloc_zeroed((size_t)sl_job.size, sizeof *senders);
    struct sender *sender = &senders[peer];
    sender->head = *(const struct sl_packet_head *)head;
    sender->sink = (struct sl_sink){{.bytes = body_bytes, .move = take_chunk}, finish_packet};
    return &sender->sink;
}

static struct kept *take_kept(void)
{
    struct kept *kept = SL_CONTAINER_OF(kept_packets.first, struct kept, link);
    sl_list_remove_first(&kept_packets);
    return kept;
}

/* Returns false if none is kept. */
static bool feed_kept(void)
{
    if (!kept_packets.first)
        return false;
    struct kept *kept = take_kept();
    feed(kept->peer, &kept->head, kept->data, kept->bytes);
    sl_flow_release(kept->peer, kept->charged_bytes);
    free(kept);
    return true;
}

void sl_public_start(void)
{
    sl_handlers[SL_HANDLER_PUBLIC] = on_packet;
    is_running = true;
}

void sl_public_stop(void)
{
    while (kept_packets.first)
        free(take_kept());
    for (int peer = 0; senders && peer < sl_job.size; peer++)
        free(senders[peer].keeping);
    free(senders);
    senders = NULL;
    is_running = false;
}

sl_status sl_public_check_call(const char *call)
{
    if (!is_running)
        return sl_fail(SL_ERR_OTHER, "%s: streams work only from MPI_Init to MPI_Finalize", call);
    if (stepping)
        return sl_fail(SL_ERR_OTHER, "%s: a step cannot make this call", call);
    return SL_OK;
}

void sl_public_extract_until(bool (*done)(void *argument), void *argument)
{
    is_extracting = true;
    for (struct sl_waiter waiter = {0}; !done(argument);)
        if (!feed_kept())
            sl_engine_step(&waiter);
    is_extracting = false;
}

static bool has_new_packet(void *total_before)
{
    return packets_total != *(size_t *)total_before;
}

static bool is_kept_or_new(void *total_before)
{
    return feed_kept() || has_new_packet(total_before);
}

static size_t extract(size_t budget_bytes, bool wait)
{
    size_t bytes_before = extracted_total, packets_before = packets_total;
    if (wait)
        sl_public_extract_until(has_new_packet, &packets_before);
    is_extracting = true;
    if (wait || sl_engine_test(is_kept_or_new, &packets_before))
        while (extracted_total - bytes_before < budget_bytes && (feed_kept() || sl_engine_run()))
            continue;
    is_extracting = false;
    return extracted_total - bytes_before;
}

SL_EXPORT int sluice_extract(size_t budget_bytes, int wait, size_t *extracted_bytes)
{
    sl_engine_enter();
    sl_status status = sl_public_check_call("sluice_extract");
    if (status == SL_OK) {
        size_t bytes = budget_bytes ? extract(budget_bytes, wait) : 0;
        if (extracted_bytes)
            *extracted_bytes = bytes;
    }
    sl_engine_leave();
    return status == SL_OK ? SLUICE_SUCCESS : SLUICE_FAILURE;
}

SL_EXPORT int sluice_listen(int channel, sluice_step *first, void *context)
{
    if (channel < 0 || channel >= SLUICE_CHANNELS) {
        sl_fail(SL_ERR_ARG, "sluice_listen: channel is %d, not from 0 to %d", channel,
                SLUICE_CHANNELS - 1);
        return SLUICE_FAILURE;
    }
    sl_engine_enter();
    channels[channel].first = first;
    channels[channel].context = context;
    sl_engine_leave();
    return SLUICE_SUCCESS;
}

SL_EXPORT int sluice_receive(sluice_stream *stream, void *place, size_t bytes, sluice_step *next,
                             void *context)
{
    if (!stream || stream != stepping || stream->place_bytes || stream->next) {
        sl_fail(SL_ERR_ARG, "sluice_receive: only a step can call this, once, on its own stream");
        return SLUICE_FAILURE;
    }
    if (bytes > stream->unseen_bytes || (bytes && !place)) {
        sl_fail(SL_ERR_ARG, "sluice_receive: cannot put %zu bytes at %p, with %zu remaining", bytes,
                place, stream->unseen_bytes);
        return SLUICE_FAILURE;
    }
    *stream = (sluice_stream){stream->unseen_bytes, place, bytes, next, context};
    return SLUICE_SUCCESS;
}

SL_EXPORT int sluice_source(const sluice_stream *stream)
{
    return peer_of(SL_CONTAINER_OF(stream, struct sender, stream));
}

SL_EXPORT size_t sluice_remaining(const sluice_stream *stream)
{
    return stream->unseen_bytes - stream->place_bytes;
}
