/* A receive waits in the queue of its pattern, and a message in those of all that it fits. */
#include "sim/replay/matching.h"

#include "sim/trace/trace.h"

struct kept {
    struct sl_object object;
    struct sim_envelope envelope;
    struct sim_queued queued[SIM_PATTERNS];
};

struct sim_matching sim_matching_open(bool has_wildcards)
{
    return (struct sim_matching){.pattern_count = has_wildcards ? SIM_PATTERNS : 1,
                                 .kept = SL_TABLE("unexpected messages", struct kept, NULL, 0)};
}

void sim_matching_close(struct sim_matching *matching)
{
    sim_map_clear(&matching->posted);
    sim_map_clear(&matching->unexpected);
    sim_table_clear(&matching->kept);
}

static struct sim_key key_of(const struct sim_envelope *envelope, int pattern)
{
    return sim_key_of(envelope->to, pattern & 1 ? SIM_ANY : envelope->from, envelope->context,
                      pattern & 2 ? (uint32_t)SIM_ANY : envelope->tag);
}

struct sim_posted *sim_match_message(struct sim_matching *matching,
                                     const struct sim_envelope *message)
{
    struct sim_posted *oldest = NULL;
    int its_pattern = 0;
    for (int pattern = 0; pattern < matching->pattern_count; pattern++) {
        struct sim_posted *first =
            (struct sim_posted *)sim_map_first(&matching->posted, key_of(message, pattern));
        if (first && (!oldest || first->number < oldest->number)) {
            oldest = first;
            its_pattern = pattern;
        }
    }
    if (oldest) {
        sim_map_leave(&matching->posted, key_of(message, its_pattern), &oldest->queued);
        return oldest;
    }
    struct kept *kept = sl_table_new(&matching->kept);
    kept->envelope = *message;
    for (int pattern = 0; pattern < matching->pattern_count; pattern++)
        sim_map_join(&matching->unexpected, key_of(message, pattern), &kept->queued[pattern]);
    return NULL;
}

bool sim_match_receive(struct sim_matching *matching, struct sim_posted *receive,
                       struct sim_envelope *wanted)
{
    struct sim_queued *first = sim_map_first(&matching->unexpected, key_of(wanted, 0));
    if (!first) {
        receive->number = matching->posted_count++;
        sim_map_join(&matching->posted, key_of(wanted, 0), &receive->queued);
        return false;
    }
    int its_pattern = (wanted->from == SIM_ANY) + 2 * (wanted->tag == (uint32_t)SIM_ANY);
    struct kept *kept = SL_CONTAINER_OF(first - its_pattern, struct kept, queued);
    *wanted = kept->envelope;
    for (int pattern = 0; pattern < matching->pattern_count; pattern++)
        sim_map_leave(&matching->unexpected, key_of(wanted, pattern), &kept->queued[pattern]);
    sl_table_delete(&matching->kept, kept);
    return true;
}
