#include "transport/shm/distance.h"

#include "base/clock.h"
#include "transport/shm/segment.h"

enum {
    COPIES_BETWEEN_LOOKS = 32,
    MEMORY_SAMPLES = 8,
    /* Of memory's time, the clock's own included. AMD's EPYC has 30 within a die, 100 between. */
    FAR_PERCENT = 75
};

static int64_t time_load(const _Atomic uint32_t *word, uint32_t *value)
{
    int64_t start_ns = sl_now_ns();
    *value = atomic_load_explicit(word, memory_order_acquire);
    return sl_now_ns() - start_ns;
}

static int64_t memory_load_ns(void)
{
    static struct {
        _Alignas(SL_APART) _Atomic uint32_t word;
    } sample;
    static int64_t least_ns;
    if (least_ns)
        return least_ns;
    least_ns = INT64_MAX;
    for (int i = 0; i < MEMORY_SAMPLES; i++) {
        sl_evict_line(&sample);
        int64_t load_ns = time_load(&sample.word, &(uint32_t){0});
        least_ns = SL_MIN(least_ns, SL_MAX(load_ns, 1));
    }
    return least_ns;
}

/* The rank counts its engine's runs in a line of its own. If the count has moved since the last
 * look, that line has come from its cache. Two looks in a row must agree on a change. */
SL_NOINLINE static void look(struct sl_distance *distance, int rank)
{
    uint32_t runs;
    int64_t load_ns = time_load(&sl_segment.mailboxes[rank].presence.runs, &runs);
    if (runs == distance->runs)
        return;
    distance->runs = runs;
    bool differs = (100 * load_ns > FAR_PERCENT * memory_load_ns()) != distance->is_far;
    if (differs && distance->is_doubted)
        distance->is_far = !distance->is_far;
    distance->is_doubted = differs && !distance->is_doubted;
}

bool sl_distance_review(struct sl_distance *distance, int rank)
{
    if (SL_CAN_BYPASS_CACHES && ++distance->copies == COPIES_BETWEEN_LOOKS) {
        distance->copies = 0;
        look(distance, rank);
    }
    return distance->is_far;
}
