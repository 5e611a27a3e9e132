#include "transport/shm/tray.h"

enum {
    /* Fewer than a rank's stock, so that the hands together cannot hold all trays. */
    MOST_IN_HAND = SL_TRAYS_EACH / 2,
    /* A tray from stock is in no better place than the ring, and pays only if it comes back. */
    WANTS_FOR_EACH_DRAW = 32
};

static uint32_t hand[MOST_IN_HAND];
static int in_hand;
static unsigned wants;

void sl_trays_start(void)
{
    in_hand = 0;
    wants = 0;
}

/* Only this rank sets its bits. Whoever cleared one had finished reading that tray. */
SL_NOINLINE static uint32_t draw_from_stock(void)
{
    _Atomic uint32_t *drawn = &sl_segment.mailboxes[sl_host.rank].drawn_trays;
    int index = __builtin_ctz(~atomic_load_explicit(drawn, memory_order_acquire));
    if (index >= SL_TRAYS_EACH)
        return SL_NO_TRAY;
    atomic_fetch_or_explicit(drawn, UINT32_C(1) << index, memory_order_relaxed);
    return (uint32_t)(sl_host.rank * SL_TRAYS_EACH + index + 1);
}

SL_NOINLINE static void put_back(uint32_t tray)
{
    atomic_fetch_and_explicit(&sl_segment.mailboxes[(tray - 1) / SL_TRAYS_EACH].drawn_trays,
                              ~(UINT32_C(1) << (tray - 1) % SL_TRAYS_EACH), memory_order_release);
}

uint32_t sl_tray_take(void)
{
    if (in_hand > 0)
        return hand[--in_hand];
    return ++wants % WANTS_FOR_EACH_DRAW == 0 ? draw_from_stock() : SL_NO_TRAY;
}

void sl_tray_keep(uint32_t tray)
{
    if (in_hand < MOST_IN_HAND)
        hand[in_hand++] = tray;
    else
        put_back(tray);
}
