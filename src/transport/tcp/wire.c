#include "transport/tcp/wire.h"

#include <sodium.h>
#include <string.h>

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

int sl_stripe_at(uint8_t stripes, size_t offset)
{
    size_t turn = offset / SL_STRIPE_UNIT_BYTES % (size_t)__builtin_popcount(stripes);
    for (; turn > 0; turn--)
        stripes &= stripes - 1;
    return __builtin_ctz(stripes);
}
