/* What all networks share: the job's secret, and the end of a job that has lost a rank. */
#include "transport/network.h"

#include "base/clock.h"
#include "base/list.h"
#include "base/memory.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "boot/roll.h"
#include "transport/outsider.h"

#include <limits.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SECRET_KEY "sluice-secret"
#define HOST_TOPIC "host"

enum {
    /* A rank that has died is the launcher's to name, and it is quick to. */
    GRACE_NS = SL_NS_PER_S / 2
};

bool sl_network_is_closing;

static unsigned char secret[SL_SECRET_BYTES];
static bool has_secret;

static struct parting {
    int8_t owed;
    bool has_hung_up;
} * partings; /* For each peer. */

struct doubt {
    struct sl_link link;
    int peer;
    int64_t due_ns;
    char *cause;
};
static struct sl_list doubts; /* Oldest first. */

static void settle_doubt(void)
{
    struct doubt *doubt = SL_CONTAINER_OF(doubts.first, struct doubt, link);
    sl_list_remove_first(&doubts);
    free(doubt->cause);
    free(doubt);
}

void sl_network_doubt(int peer, const char *cause)
{
    if (!sl_roll || sl_is_outsider(peer))
        sl_network_lost(peer, "%s", cause);
    struct doubt *doubt = sl_alloc(sizeof *doubt);
    *doubt = (struct doubt){
        .peer = peer, .due_ns = sl_now_ns() + 2 * sl_patience_ns(), .cause = sl_copy_text(cause)};
    sl_list_append(&doubts, &doubt->link);
}

void sl_network_check_doubts(int64_t now_ns)
{
    for (; doubts.first; settle_doubt()) {
        const struct doubt *doubt = SL_CONTAINER_OF(doubts.first, struct doubt, link);
        if (now_ns < doubt->due_ns)
            return;
        if (!sl_roll_has(doubt->peer, sl_roll_count()))
            sl_network_lost(doubt->peer, "%s, although mpiexec is in touch with it", doubt->cause);
    }
}

static sl_status publish_secret(void)
{
    char text[2 * SL_SECRET_BYTES + 1];
    randombytes_buf(secret, sizeof secret);
    has_secret = true;
    return sl_boot_put(SECRET_KEY, sodium_bin2hex(text, sizeof text, secret, sizeof secret));
}

/* In hexadecimal, because a host may be called anything. */
static sl_status publish_host_name(void)
{
    char name[HOST_NAME_MAX + 1] = "", text[2 * sizeof name];
    gethostname(name, HOST_NAME_MAX);
    return sl_boot_put_own(HOST_TOPIC, sodium_bin2hex(text, sizeof text, (unsigned char *)name,
                                                      SL_MAX(strlen(name), 1)));
}

sl_status sl_network_start(const struct sl_network *network)
{
    partings = sl_alloc_zeroed((size_t)sl_job.size, sizeof *partings);
    if (sodium_init() < 0)
        return sl_fail(SL_ERR_OTHER, "cannot start libsodium");
    sl_status status = sl_boot_lead(publish_secret);
    if (status == SL_OK)
        status = publish_host_name();
    return status == SL_OK ? network->start() : status;
}

void sl_network_stop(const struct sl_network *network)
{
    network->stop();
    sodium_memzero(secret, sizeof secret);
    has_secret = sl_network_is_closing = false;
    while (doubts.first)
        settle_doubt();
    free(partings);
    partings = NULL;
}

void sl_network_hung_up(int peer)
{
    if (!sl_network_is_closing || partings[peer].owed > 0 || sl_roll)
        sl_network_doubt(peer, "it has hung up, and so has probably ended");
    partings[peer].has_hung_up = true;
}

void sl_transport_begin_closing(void)
{
    sl_network_is_closing = true;
}

void sl_transport_count_owed(int peer, int change)
{
    if (!partings)
        return;
    partings[peer].owed = (int8_t)(partings[peer].owed + change);
    if (partings[peer].has_hung_up)
        sl_network_hung_up(peer);
}

static bool decode(const char *text, void *bytes, size_t room)
{
    return sodium_hex2bin(bytes, room, text, strlen(text), NULL, NULL, NULL) == 0;
}

static bool fetch_secret(void)
{
    char text[SL_BOOT_VALUE_BYTES];
    return sl_boot_get(0, SECRET_KEY, text) == SL_OK && decode(text, secret, sizeof secret);
}

static bool fetch_host_name(int peer, char *name)
{
    char text[SL_BOOT_VALUE_BYTES];
    return sl_boot_get_of(peer, HOST_TOPIC, text) == SL_OK && decode(text, name, HOST_NAME_MAX);
}

const unsigned char *sl_secret(void)
{
    if (!has_secret && !fetch_secret())
        sl_network_lost(0, "the job's secret is not to be had, as %s", sl_failure_text());
    has_secret = true;
    return secret;
}

void sl_network_corrupt(int peer, const char *cause)
{
    sl_logbook_fail(SL_CAUSE_CORRUPT_FRAME, peer, cause);
    sl_network_lost(peer, "%s", cause);
}

void sl_network_lost(int peer, const char *format, ...)
{
    char cause[2 * SL_FAILURE_TEXT_BYTES], host[SL_BOOT_VALUE_BYTES] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    sl_logbook_fail(SL_CAUSE_LOST_PEER, peer, cause);
    nanosleep(&(struct timespec){.tv_nsec = GRACE_NS}, NULL);
    if (sl_is_outsider(peer)) {
        const struct sl_card *card = sl_card_of(peer);
        sl_warn("lost rank %d of a connected job on %s: %s", (int)card->identity.rank, card->host,
                cause);
    } else {
        bool is_named = sl_boot_host_name(peer, host) || fetch_host_name(peer, host);
        sl_warn("lost rank %d on %s: %s", peer, is_named ? host : "an unknown host", cause);
    }
    sl_boot_abort(EXIT_FAILURE);
}
