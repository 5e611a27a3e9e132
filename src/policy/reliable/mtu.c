#include "policy/reliable/mtu.h"

#include "base/clock.h"
#include "base/compiler.h"
#include "policy/reliable/packet.h"

/* Rounds are 1 ms apart at first, and a minute in the end. */
enum { MOST_ROUNDS = 8 };

/* For frames of 4,096 bytes; of 1,500 over IPv4 and IPv6; and of those within a tunnel. */
static const uint16_t COMMON_BYTES[SL_MOST_PROBES - 1] = {4048, 1472, 1452, 1372};

int sl_mtu_plan_probes(struct sl_mtu *mtu, int64_t now_ns, uint16_t lengths[SL_MOST_PROBES])
{
    if (mtu->bytes >= mtu->ceiling_bytes || now_ns < mtu->probe_at_ns)
        return 0;
    int count = 0;
    lengths[count++] = mtu->ceiling_bytes;
    for (size_t i = 0; mtu->rounds > 0 && i < SL_COUNT_OF(COMMON_BYTES); i++)
        if (COMMON_BYTES[i] > mtu->bytes && COMMON_BYTES[i] < mtu->ceiling_bytes)
            lengths[count++] = COMMON_BYTES[i];
    mtu->probe_at_ns = now_ns + ((int64_t)SL_NS_PER_MS << 2 * mtu->rounds);
    mtu->rounds += mtu->rounds < MOST_ROUNDS;
    return count;
}

void sl_mtu_on_echo(struct sl_mtu *mtu, uint32_t probe_bytes, int64_t echo_ns)
{
    if (probe_bytes > mtu->bytes && probe_bytes <= mtu->ceiling_bytes && echo_ns > mtu->fell_at_ns)
        mtu->bytes = (uint16_t)probe_bytes;
}

void sl_mtu_fall_back(struct sl_mtu *mtu, int64_t now_ns)
{
    mtu->bytes = SL_SAFE_PACKET_BYTES;
    mtu->rounds = 1;
    mtu->probe_at_ns = mtu->fell_at_ns = now_ns;
}
