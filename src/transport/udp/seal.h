/* The tag that shows a packet to be from a rank of this job, and for this one.
 *
 * It covers the header and the length; and the payload too of an ACK, of a short packet, and with
 * SLUICE_AUTHENTICATE=all of any. */
#ifndef SL_TRANSPORT_UDP_SEAL_H
#define SL_TRANSPORT_UDP_SEAL_H
#include "policy/reliable/packet.h"

enum { SL_TO_GROUP = -1 };

/* The payload is the header's `framed_bytes` of frames, and then the body. */
uint64_t sl_udp_tag(const struct sl_packet_header *header, int to, const char *frames,
                    const char *body, size_t body_bytes);

/* A number that all ranks of the job agree on, and that tells nothing of the secret. */
uint64_t sl_udp_job_number(void);

void sl_udp_forget_keys(void);

#endif
