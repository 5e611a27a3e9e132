#include "transport/tcp/wire.h"

#include "base/copy.h"

#include <sodium.h>

/* No address space holds a longer body. */
#define MOST_BODY_BYTES (UINT64_C(1) << 56)

_Static_assert(SL_PROOF_BYTES == crypto_auth_BYTES && SL_SECRET_BYTES == crypto_auth_KEYBYTES,
               "proofs are libsodium's");

bool sl_hello_is_plausible(const struct sl_hello *hello, int rank, int size)
{
    return hello->magic == SL_WIRE_MAGIC && hello->to == rank && hello->from >= 0 &&
           hello->from < size && hello->from != rank && hello->stripe <= SL_MAIN_CONNECTION;
}

void sl_prove(const unsigned char *secret, enum sl_prover prover, const struct sl_hello *hello,
              const struct sl_challenge *challenge, unsigned char proof[SL_PROOF_BYTES])
{
    struct {
        uint32_t prover, version;
        struct sl_hello hello;
        unsigned char nonce[SL_NONCE_BYTES];
    } transcript = {prover, challenge->version, *hello, {0}};
    memcpy(transcript.nonce, challenge->nonce, sizeof transcript.nonce);
    crypto_auth(proof, (const unsigned char *)&transcript, sizeof transcript, secret);
}

/* Returns true once `wanted` bytes are there. */
static bool fill(struct sl_frame_reader *reader, size_t wanted, const char **next, const char *end)
{
    if (reader->filled_bytes >= wanted)
        return true;
    size_t bytes = SL_MIN(wanted - reader->filled_bytes, (size_t)(end - *next));
    sl_copy_short((char *)reader + reader->filled_bytes, *next, bytes);
    reader->filled_bytes += bytes;
    *next += bytes;
    return reader->filled_bytes == wanted;
}

static bool is_sound(const struct sl_frame *frame)
{
    return frame->handler < SL_HANDLER_LIMIT && frame->head_bytes <= SL_PADDED_HEAD_BYTES &&
           frame->body_bytes <= MOST_BODY_BYTES && (!frame->stripes || frame->body_bytes > 0) &&
           memcmp(frame->zeros, (uint8_t[sizeof frame->zeros]){0}, sizeof frame->zeros) == 0;
}

enum sl_frame_state sl_read_frame(struct sl_frame_reader *reader, const char **next,
                                  const char *end)
{
    if (!fill(reader, sizeof reader->frame, next, end))
        return SL_FRAME_PARTIAL;
    if (!is_sound(&reader->frame))
        return SL_FRAME_CORRUPT;
    if (!fill(reader, sizeof reader->frame + reader->frame.head_bytes, next, end))
        return SL_FRAME_PARTIAL;
    reader->filled_bytes = 0;
    return SL_FRAME_WHOLE;
}

int sl_stripe_at(uint8_t stripes, size_t offset)
{
    size_t turn = offset / SL_STRIPE_UNIT_BYTES % (size_t)__builtin_popcount(stripes);
    for (; turn > 0; turn--)
        stripes &= stripes - 1;
    return __builtin_ctz(stripes);
}
