#include "transport/outsider.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/settings.h"

#include <search.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GRACE_NS = SL_NS_PER_S / 2 };

_Static_assert(SL_SECRET_BYTES == crypto_box_PUBLICKEYBYTES, "a card holds a key");
_Static_assert(SL_SECRET_BYTES == crypto_box_BEFORENMBYTES, "two keys make a secret");

struct outsider {
    struct sl_card card; /* First, so that an outsider compares as its identity. */
    int peer;
    bool has_card, has_secret, has_said_farewell;
    unsigned char secret[SL_SECRET_BYTES];
    char *failure; /* Until it has been judged. */
    int64_t failed_ns;
};

struct sl_card sl_own_card;
bool (*sl_outsider_is_needed)(int peer);

static struct outsider **outsiders; /* By peer number, less the job's size. */
static int room, first_free;        /* No earlier place is free. */
static void *by_identity;
static unsigned char private_key[crypto_box_SECRETKEYBYTES];

static struct outsider *outsider_of(int peer)
{
    return outsiders[peer - sl_job.size];
}

static int compare_identities(const void *first, const void *second)
{
    return memcmp(first, second, sizeof(struct sl_identity));
}

static struct sl_sink *on_farewell(int peer, const void *head SL_UNUSED,
                                   const void *whole_body SL_UNUSED, size_t body_bytes SL_UNUSED)
{
    outsider_of(peer)->has_said_farewell = true;
    return NULL;
}

void sl_outsiders_start(void)
{
    sl_own_card = (struct sl_card){.identity = sl_identity_of(sl_job.rank),
                                   .job_size = sl_job.size,
                                   .memory_domain = sl_memory_domain(sl_job.rank),
                                   .is_reproducible = sl_settings.reproducible != 0};
    crypto_box_keypair(sl_own_card.public_key, private_key);
    gethostname(sl_own_card.host, sizeof sl_own_card.host - 1);
    sl_handlers[SL_HANDLER_FAREWELL] = on_farewell;
}

void sl_outsiders_stop(void)
{
    for (int peer = sl_job.size; peer < sl_peer_limit(); peer++)
        if (sl_outsider_exists(peer))
            sl_outsider_remove(peer);
    free(outsiders);
    outsiders = NULL;
    room = first_free = 0;
}

int sl_peer_limit(void)
{
    return sl_job.size + room;
}

void sl_outsiders_grow(int peer_limit)
{
    outsiders =
        sl_grow_zeroed(outsiders, room, peer_limit - sl_job.size, sizeof(struct outsider *));
    room = peer_limit - sl_job.size;
}

struct sl_identity sl_identity_of(int peer)
{
    return sl_is_outsider(peer) ? outsider_of(peer)->card.identity
                                : (struct sl_identity){sl_job.id, peer};
}

int sl_peer_called(struct sl_identity identity)
{
    if (identity.job == sl_job.id)
        return (int)identity.rank;
    struct outsider *const *found = tfind(&identity, &by_identity, compare_identities);
    return found ? (*found)->peer : SL_NO_PEER;
}

int sl_outsider_add(struct sl_identity identity)
{
    while (first_free < room && outsiders[first_free])
        first_free++;
    if (first_free == room)
        return SL_NO_PEER;
    struct outsider *outsider = sl_alloc(sizeof *outsider);
    *outsider = (struct outsider){.card.identity = identity, .peer = sl_job.size + first_free};
    outsiders[first_free] = outsider;
    if (!tsearch(outsider, &by_identity, compare_identities))
        sl_die_for_memory(sizeof *outsider);
    return outsider->peer;
}

void sl_outsider_remove(int peer)
{
    struct outsider *outsider = outsider_of(peer);
    tdelete(outsider, &by_identity, compare_identities);
    outsiders[peer - sl_job.size] = NULL;
    first_free = SL_MIN(first_free, peer - sl_job.size);
    free(outsider->failure);
    free(outsider);
}

bool sl_outsider_exists(int peer)
{
    return outsider_of(peer);
}

const struct sl_card *sl_card_of(int peer)
{
    return outsider_of(peer)->has_card ? &outsider_of(peer)->card : NULL;
}

void sl_outsider_set_card(int peer, const struct sl_card *card)
{
    struct outsider *outsider = outsider_of(peer);
    outsider->card = *card;
    outsider->card.host[SL_CARD_HOST_BYTES - 1] = '\0';
    outsider->card.contact[SL_CONTACT_BYTES - 1] = '\0';
    outsider->has_card = true;
}

/* On first use, as it is slow and most pairs never talk. */
const unsigned char *sl_secret_with(int peer)
{
    struct outsider *outsider = outsider_of(peer);
    if (!outsider->has_secret &&
        crypto_box_beforenm(outsider->secret, outsider->card.public_key, private_key) != 0)
        sl_network_lost(peer, "its key is damaged");
    outsider->has_secret = true;
    return outsider->secret;
}

void sl_outsider_note_end(int peer, const char *cause)
{
    struct outsider *outsider = outsider_of(peer);
    if (outsider->has_said_farewell || outsider->failure)
        return;
    outsider->failure = sl_copy_text(cause);
    outsider->failed_ns = sl_now_ns();
}

void sl_outsiders_check(int64_t now_ns)
{
    for (int i = 0; i < room; i++) {
        struct outsider *outsider = outsiders[i];
        if (!outsider || !outsider->failure || now_ns - outsider->failed_ns < GRACE_NS)
            continue;
        if (sl_outsider_is_needed(outsider->peer))
            sl_network_lost(outsider->peer, "%s", outsider->failure);
        free(outsider->failure);
        outsider->failure = NULL;
    }
}
