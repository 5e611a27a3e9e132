/* What goes over a TCP connection. Numbers are in the sender's byte order, which the handshake's
 * magic number shows to be the receiver's too.
 *
 *     dialer                           listener
 *     hello, with a nonce      ->
 *                              <-      challenge: a nonce, and proof of the job's secret
 *     proof of the secret      ->
 *                              <-      one byte: welcome
 *     one byte, if its rank is the lower  ->
 *
 * Between jobs, the secret is one that the two processes share, and the lower job stands for the
 * lower rank. Several connections between two ranks may get this far at once. The lower rank sends
 * its byte on only one, and closes the others. Messages follow, as in transport/frame.h. A long
 * body may instead be dealt out over stripes, which are further connections that carry nothing
 * else. */
#ifndef SL_TRANSPORT_TCP_WIRE_H
#define SL_TRANSPORT_TCP_WIRE_H
#include "transport/network.h"

enum {
    SL_WIRE_MAGIC = 0x536c7569,
    SL_WIRE_VERSION = 3,
    SL_NONCE_BYTES = 16,
    SL_PROOF_BYTES = 32,
    SL_MOST_STRIPES = 8,
    SL_MAIN_CONNECTION = SL_MOST_STRIPES, /* In place of a stripe's number. */
    SL_STRIPE_UNIT_BYTES = 64 * SL_KIB
};

/* The first two members stay as they are in every version. */
struct sl_hello {
    uint32_t magic, version;
    int32_t from, to;
    uint32_t stripe;
    unsigned char nonce[SL_NONCE_BYTES];
    unsigned char job[sizeof(uint64_t)]; /* The dialer's, if that is an outsider; or else zeros. */
};

struct sl_challenge {
    uint32_t version;
    unsigned char nonce[SL_NONCE_BYTES];
    unsigned char proof[SL_PROOF_BYTES];
};

/* True if a rank of a job of this size could have sent this to `rank`. It is not yet believed. */
bool sl_hello_is_plausible(const struct sl_hello *hello, int rank, int size);

enum sl_prover { SL_DIALER, SL_LISTENER };

/* Binds the secret to both nonces, both ranks, and the side that proves. */
void sl_prove(const unsigned char *secret, enum sl_prover prover, const struct sl_hello *hello,
              const struct sl_challenge *challenge, unsigned char proof[SL_PROOF_BYTES]);

/* The stripe that carries the body's byte at this offset. */
int sl_stripe_at(uint8_t stripes, size_t offset);

#endif
