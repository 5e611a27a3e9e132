/* The streams of sluice.h. A message travels as packets, each of which spends credit. */
#ifndef SL_STREAM_PUBLIC_H
#define SL_STREAM_PUBLIC_H
#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>

enum { SL_PACKET_BYTES = 64 * SL_KIB };

/* The head of every packet. The first of a message is the one after the last of another. */
struct sl_packet_head {
    uint64_t message_bytes;
    uint64_t channel;
};

void sl_public_start(void);
void sl_public_stop(void);

/* Fails before MPI_Init, after MPI_Finalize, and within a step. */
sl_status sl_public_check_call(const char *call);

/* Runs steps, on kept packets and on those that arrive, until `done` says so. */
void sl_public_extract_until(bool (*done)(void *argument), void *argument);

#endif
