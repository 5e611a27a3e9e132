#include "stream/prompt.h"

#include "base/clock.h"
#include "base/compiler.h"

#include <stdatomic.h>

enum {
    /* After each vain prompt, more bytes must move before the next. Vain ones then take under a
     * hundredth of the time that the messages do. */
    LEAST_GAP_BYTES = 256 * SL_KIB,
    MOST_GAP_BYTES = 16 * SL_MIB,
    OPERATION_COST_BYTES = 2 * SL_KIB,

    /* An agent that queues for a busy CPU is deaf for up to a time slice. */
    LONG_DELAY_NS = 250 * SL_NS_PER_US,
    PAUSE_PER_DELAY = 20
};

static _Atomic uint32_t gap_bytes;
static _Atomic bool is_paused;
static size_t bytes_since_last;
static int64_t pause_end_ns;

bool sl_prompt_is_due(size_t bytes)
{
    bytes_since_last += SL_MAX(bytes, OPERATION_COST_BYTES);
    if (bytes_since_last < gap_bytes || is_paused)
        return false;
    bytes_since_last = 0;
    return true;
}

void sl_prompt_has_paid(void)
{
    gap_bytes = 0;
}

void sl_prompt_was_vain(void)
{
    uint32_t wider_bytes = 4 * gap_bytes;
    gap_bytes = SL_MIN(SL_MAX(wider_bytes, LEAST_GAP_BYTES), MOST_GAP_BYTES);
}

void sl_prompt_note_delay(int64_t delay_ns)
{
    if (delay_ns < LONG_DELAY_NS)
        return;
    is_paused = true;
    pause_end_ns = sl_now_ns() + SL_MIN(PAUSE_PER_DELAY * delay_ns, SL_NS_PER_S);
}

void sl_prompt_review(void)
{
    if (is_paused && sl_now_ns() >= pause_end_ns)
        is_paused = false;
}
