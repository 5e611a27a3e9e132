#include "transport/udp/seal.h"

#include "base/settings.h"
#include "transport/network.h"

#include <sodium.h>

enum { MOST_SHORT_BYTES = 128 };

static struct {
    unsigned char payload[crypto_shorthash_KEYBYTES], claim[crypto_shorthash_KEYBYTES];
    uint64_t job_number;
} keys;
static bool has_keys;

_Static_assert(crypto_shorthash_BYTES == sizeof(uint64_t), "a tag is SipHash's");
_Static_assert(crypto_kdf_KEYBYTES == SL_SECRET_BYTES, "the secret is a master key");

SL_COLD static void derive_keys(void)
{
    crypto_kdf_derive_from_key((unsigned char *)&keys, sizeof keys, SL_PACKET_VERSION, "sluiceud",
                               sl_secret());
    has_keys = true;
}

static uint64_t hash(const void *bytes, size_t count, const unsigned char *key)
{
    uint64_t value = 0;
    if (count > 0)
        crypto_shorthash((unsigned char *)&value, bytes, count, key);
    return value;
}

uint64_t sl_udp_tag(const struct sl_packet_header *header, int to, const char *frames,
                    const char *body, size_t body_bytes)
{
    if (SL_UNLIKELY(!has_keys))
        derive_keys();
    struct {
        uint64_t frames, body;
        struct sl_packet_header header;
    } claim = {.header = *header};
    claim.header.tag = (uint64_t)(uint32_t)to << 32 | body_bytes;
    if (header->framed_bytes + body_bytes <= MOST_SHORT_BYTES || header->kind == SL_PACKET_ACK ||
        sl_settings.authenticate == SL_AUTHENTICATE_ALL) {
        claim.frames = hash(frames, header->framed_bytes, keys.payload);
        claim.body = hash(body, body_bytes, keys.payload);
    }
    return hash(&claim, sizeof claim, keys.claim);
}

uint64_t sl_udp_job_number(void)
{
    if (!has_keys)
        derive_keys();
    return keys.job_number;
}

void sl_udp_forget_keys(void)
{
    sodium_memzero(&keys, sizeof keys);
    has_keys = false;
}
