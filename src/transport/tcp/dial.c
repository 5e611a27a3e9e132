#include "transport/tcp/dial.h"

#include "base/clock.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "transport/outsider.h"
#include "transport/tcp/handshake.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STAGGER_NS = 100 * SL_NS_PER_MS };

struct sl_dialling {
    struct sl_link link;
    struct sl_connection *connection;
    struct sl_candidates candidates;
    struct sl_attempt attempts[SL_MOST_ADDRESSES];
    int tried;
    int64_t next_ns;     /* When the next candidate is due. */
    int64_t hopeless_ns; /* Time in which nobody listened. One who does may be a busy peer. */
};

static struct sl_list searches;

/* A rank that died early has no address. */
static bool look_up(int peer, struct sl_candidates *candidates)
{
    if (sl_addresses_of(peer, candidates) == SL_OK)
        return true;
    sl_network_doubt(peer, sl_failure_text());
    return false;
}

static void end_search(struct sl_dialling *dialling)
{
    sl_abandon_dials(dialling->connection->peer);
    dialling->connection->dialling = NULL;
    sl_list_remove(&searches, &dialling->link);
    free(dialling);
}

static void give_up(const struct sl_dialling *dialling)
{
    char list[2 * SL_FAILURE_TEXT_BYTES] = "", text[SL_ADDRESS_TEXT_BYTES];
    for (int i = 0; i < dialling->candidates.count; i++) {
        const char *failure = dialling->attempts[i].failure;
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s (%s)", i ? ", " : "",
                 sl_address_text(&dialling->candidates.of[i].address, text),
                 failure ? failure : "no answer");
    }
    char cause[sizeof list + SL_FAILURE_TEXT_BYTES];
    snprintf(cause, sizeof cause, "cannot reach its port %u at %s",
             ntohs(dialling->candidates.of[0].address.v4.sin_port), list);
    if (sl_is_outsider(dialling->connection->peer))
        sl_outsider_note_end(dialling->connection->peer, cause);
    else
        sl_network_doubt(dialling->connection->peer, cause);
    sl_connection_end(dialling->connection, 0);
}

/* A candidate that has failed is tried again until patience runs out: a peer drops a caller that is
 * slow to prove itself, and this rank may have been computing. */
static void dial_next(struct sl_dialling *dialling, int64_t now_ns)
{
    int count = dialling->candidates.count;
    for (int skipped = 0; skipped < count; skipped++) {
        int i = dialling->tried++ % count;
        if (dialling->attempts[i].is_under_way)
            continue;
        const char *failure = dialling->attempts[i].failure;
        sl_dial(dialling->connection->peer, &dialling->candidates.of[i], SL_MAIN_CONNECTION,
                &dialling->attempts[i]);
        if (!dialling->attempts[i].failure)
            dialling->attempts[i].failure = failure;
        break;
    }
    dialling->next_ns = now_ns + STAGGER_NS;
}

static bool is_hopeful(const struct sl_dialling *dialling)
{
    for (int i = 0; i < dialling->candidates.count; i++)
        if (dialling->attempts[i].is_under_way && dialling->attempts[i].has_connected)
            return true;
    return sl_awaits_verdict(dialling->connection->peer);
}

/* Counted in turns, not by the clock, so time spent outside MPI does not count. */
static void advance(struct sl_dialling *dialling, int64_t now_ns)
{
    if (now_ns < dialling->next_ns)
        return;
    dialling->hopeless_ns = is_hopeful(dialling) ? 0 : dialling->hopeless_ns + STAGGER_NS;
    if (dialling->hopeless_ns > sl_patience_ns())
        give_up(dialling);
    else
        dial_next(dialling, now_ns);
}

void sl_seek_connection(struct sl_connection *connection)
{
    if (connection->dialling)
        return;
    struct sl_dialling *dialling = sl_alloc_zeroed(1, sizeof *dialling);
    dialling->connection = connection;
    connection->dialling = dialling;
    sl_list_append(&searches, &dialling->link);
    if (look_up(connection->peer, &dialling->candidates))
        dial_next(dialling, sl_now_ns());
    else
        sl_connection_end(connection, 0);
}

void sl_seek_next_host(void)
{
    int next_host = (sl_job.host_of[sl_job.rank] + 1) % sl_job.host_count;
    sl_seek_connection(sl_connection_to(sl_first_rank_on(next_host)));
}

int64_t sl_advance_dialling(int64_t now_ns)
{
    int64_t next_ns = INT64_MAX;
    for (struct sl_link *link = searches.first; link;) {
        struct sl_dialling *dialling = SL_CONTAINER_OF(link, struct sl_dialling, link);
        link = link->next;
        if (dialling->connection->socket.fd >= 0 || dialling->connection->has_ended) {
            end_search(dialling);
        } else {
            advance(dialling, now_ns);
            next_ns = SL_MIN(next_ns, dialling->next_ns);
        }
    }
    return next_ns;
}

void sl_stop_dialling(void)
{
    for (struct sl_link *link = searches.first; link;) {
        struct sl_dialling *dialling = SL_CONTAINER_OF(link, struct sl_dialling, link);
        link = link->next;
        end_search(dialling);
    }
}

static bool is_first_on_its_interface(const struct sl_candidates *candidates, int index)
{
    for (int i = 0; i < index; i++)
        if (candidates->of[i].interface == candidates->of[index].interface)
            return false;
    return candidates->of[index].interface != 0;
}

void sl_seek_stripes(const struct sl_connection *connection)
{
    struct sl_candidates candidates;
    if (!look_up(connection->peer, &candidates))
        return;
    int chosen[SL_MOST_STRIPES], count = 0;
    for (int i = 0; i < candidates.count && count < SL_MOST_STRIPES; i++)
        if (candidates.of[i].megabits == candidates.of[0].megabits &&
            is_first_on_its_interface(&candidates, i))
            chosen[count++] = i;
    for (int stripe = 0; count > 1 && stripe < count; stripe++)
        sl_dial(connection->peer, &candidates.of[chosen[stripe]], stripe, NULL);
}
