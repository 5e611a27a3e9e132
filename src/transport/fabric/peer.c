/* A rank's card, as the launcher keeps it, is "VERSION:PROVIDER:ADDRESS", with the address in hex.
 */
#include "transport/fabric/peer.h"

#include "base/guest.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "transport/address.h"
#include "transport/network.h"

#include <rdma/fi_cm.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CARD_TOPIC "fabric"

enum { PREFIX_BYTES = 96, ADDRESS_BYTES = 256 };
_Static_assert(PREFIX_BYTES + 2 * ADDRESS_BYTES < SL_BOOT_VALUE_BYTES, "a card fits in a value");

static struct sl_fabric_peer **peers;

/* The part of a card that all ranks must agree on. Returns its length. */
static size_t write_prefix(char prefix[PREFIX_BYTES])
{
    snprintf(prefix, PREFIX_BYTES, "%d:%s:", SL_FRAME_VERSION,
             sl_fabric.info->fabric_attr->prov_name);
    /* Launchers use semicolons as separators. */
    for (char *mark; (mark = strchr(prefix, ';'));)
        *mark = '+';
    return strlen(prefix);
}

sl_status sl_fabric_start_peers(void)
{
    unsigned char address[ADDRESS_BYTES];
    size_t address_bytes = sizeof address;
    int error = fi_getname(&sl_fabric.endpoint->fid, address, &address_bytes);
    if (error)
        return sl_fail(SL_ERR_OTHER, "libfabric gives no address for its endpoint: %s",
                       sl_libfabric.strerror(-error));
    char card[SL_BOOT_VALUE_BYTES];
    size_t length = write_prefix(card);
    sodium_bin2hex(card + length, sizeof card - length, address, address_bytes);
    sl_status status = sl_boot_put_own(CARD_TOPIC, card);
    if (status == SL_OK)
        peers = sl_alloc_zeroed((size_t)sl_job.size, sizeof *peers);
    return status;
}

void sl_fabric_stop_peers(void)
{
    for (int rank = 0; rank < sl_job.size; rank++) {
        if (peers[rank])
            sl_fabric_release(&peers[rank]->lent);
        free(peers[rank]);
    }
    free(peers);
    peers = NULL;
}

static void derive_tag(int sender, int receiver, unsigned char tag[SL_FRAME_TAG_BYTES])
{
    char pair[64];
    int length = snprintf(pair, sizeof pair, "fabric frames from %d to %d", sender, receiver);
    crypto_generichash(tag, SL_FRAME_TAG_BYTES, (const unsigned char *)pair, (size_t)length,
                       sl_secret(), SL_SECRET_BYTES);
}

SL_COLD static void meet(int rank)
{
    struct sl_fabric_peer *peer = peers[rank] = sl_alloc(sizeof *peer);
    *peer = (struct sl_fabric_peer){.rank = rank, .address = FI_ADDR_NOTAVAIL};
    derive_tag(sl_job.rank, rank, peer->tag_to);
    derive_tag(rank, sl_job.rank, peer->tag_from);
}

struct sl_fabric_peer *sl_fabric_peer(int rank)
{
    if (SL_UNLIKELY(!peers[rank]))
        meet(rank);
    return peers[rank];
}

SL_COLD static void look_up(struct sl_fabric_peer *peer)
{
    char card[SL_BOOT_VALUE_BYTES], prefix[PREFIX_BYTES];
    if (sl_boot_get_of(peer->rank, CARD_TOPIC, card) != SL_OK)
        sl_network_lost(peer->rank, "it has no libfabric address: %s", sl_failure_text());
    size_t length = write_prefix(prefix);
    if (strncmp(card, prefix, length) != 0)
        sl_network_lost(peer->rank,
                        "its wire version or libfabric provider differs: it is at %s, and this "
                        "rank can reach only %s*",
                        card, prefix);
    const char *hex = card + length;
    _Alignas(max_align_t) unsigned char address[ADDRESS_BYTES + 1] = {0};
    if (sodium_hex2bin(address, ADDRESS_BYTES, hex, strlen(hex), NULL, NULL, NULL) != 0 ||
        fi_av_insert(sl_fabric.addresses, address, 1, &peer->address, 0, NULL) != 1)
        sl_network_lost(peer->rank, "libfabric refuses its address, %s", card);
}

fi_addr_t sl_fabric_address_of(struct sl_fabric_peer *peer)
{
    if (SL_UNLIKELY(peer->address == FI_ADDR_NOTAVAIL))
        look_up(peer);
    return peer->address;
}

/* A socket that the provider has accepted is at the endpoint's address, and one that it has
 * connected leads to the peer's. */
static bool is_providers_socket(int fd, void *context)
{
    const union sl_address *ends = context;
    union sl_address near = {0}, far = {0};
    getsockname(fd, &near.any, &(socklen_t){sizeof near});
    getpeername(fd, &far.any, &(socklen_t){sizeof far});
    return sl_is_same_endpoint(&near, &ends[0]) || sl_is_same_endpoint(&far, &ends[1]);
}

void sl_fabric_note_contact(const struct sl_fabric_peer *peer)
{
    if (!sl_libfabric_ip_address(sl_fabric.info) || sl_libfabric_is_hardware(sl_fabric.info))
        return;
    union sl_address ends[2] = {0};
    fi_getname(&sl_fabric.endpoint->fid, &ends[0], &(size_t){sizeof ends[0]});
    if (peer->address != FI_ADDR_NOTAVAIL)
        fi_av_lookup(sl_fabric.addresses, peer->address, &ends[1], &(size_t){sizeof ends[1]});
    sl_close_on_exec_if(is_providers_socket, ends);
}

bool sl_fabric_was_posted(const struct sl_fabric_peer *peer, ssize_t result)
{
    if (result == 0)
        sl_fabric_begin_work();
    else if (result == -FI_EAGAIN)
        sl_fabric.was_refused = true;
    else
        sl_network_lost(peer->rank, "libfabric cannot reach it: %s",
                        sl_libfabric.strerror((int)-result));
    return result == 0;
}

bool sl_fabric_describe_peer(struct sl_logged_connection *logged)
{
    const struct sl_fabric_peer *peer = peers[logged->peer];
    logged->state =
        peer && (peer->frames_sent || peer->frames_taken) ? SL_LINK_OPEN : SL_LINK_CONNECTING;
    return peer;
}
