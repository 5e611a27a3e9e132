/* ACOR, after Benito and others: detours are as short as they can be, and grow under pressure.
 *
 * An attempt fails if the drawn intermediate's output is backed up, and the packet then draws
 * again. Failures raise a level, which sets the detour's shape: the packet's own level, or its
 * switch's. */
#include "base/memory.h"
#include "sim/engine/network.h"
#include "sim/routing/dragonfly.h"

enum { LEVEL_COUNT = 3, MOST_ATTEMPTS = 4, WINDOW_PACKETS = 64, BACKED_UP_PACKETS = 2 };
enum { BY_SWITCH, BY_PACKET };

static const enum sim_shape SHAPES[LEVEL_COUNT] = {SIM_G, SIM_GL, SIM_LGL};

/* Failures in a window, for each node of the switch. Entry i is between levels i and i + 1. */
static const double RAISE_AT[LEVEL_COUNT - 1] = {4, 40}, LOWER_AT[LEVEL_COUNT - 1] = {0.5, 8};

struct switch_state {
    int level, failures;
    int64_t window_end_ps;
};

struct acor {
    struct sim_guide guide;
    int variant;
    struct switch_state switches[];
};

static void begin_window(struct switch_state *state, const struct sim_trip *trip, int level)
{
    int64_t length_ps = WINDOW_PACKETS * sim_packet_time(trip->fly, trip->place);
    *state = (struct switch_state){level, 0, sim_now(trip->place->network) + length_ps};
}

static void end_window_if_due(struct switch_state *state, const struct sim_trip *trip)
{
    if (!trip->place->network || sim_now(trip->place->network) < state->window_end_ps)
        return;
    bool is_calm = state->level > 0 && state->failures <= LOWER_AT[state->level - 1] * trip->fly->p;
    begin_window(state, trip, state->level - is_calm);
}

static void count_failure(struct switch_state *state, const struct sim_trip *trip)
{
    state->failures++;
    if (state->level + 1 < LEVEL_COUNT && state->failures >= RAISE_AT[state->level] * trip->fly->p)
        begin_window(state, trip, state->level + 1);
}

static struct sim_detour draw(struct sim_guide *guide, const struct sim_trip *trip)
{
    struct acor *acor = (struct acor *)guide;
    struct switch_state *state = &acor->switches[trip->from];
    end_window_if_due(state, trip);
    for (int attempt = 0;; attempt++) {
        int level = acor->variant == BY_PACKET ? SL_MIN(attempt, LEVEL_COUNT - 1) : state->level;
        int via = sim_draw_near_via(trip, SHAPES[level]);
        int slot = sim_slot_towards(trip->fly, trip->from, via);
        if (attempt + 1 == MOST_ATTEMPTS ||
            sim_backlog_packets(trip->fly, trip->place, slot) < BACKED_UP_PACKETS)
            return (struct sim_detour){.via = via};
        count_failure(state, trip);
    }
}

struct sim_guide *sim_acor_guide(struct sim_spec *spec, const struct sim_dragonfly *fly)
{
    struct acor *acor =
        sl_alloc_zeroed(1, sizeof *acor + (size_t)sim_switch_count(fly) * sizeof *acor->switches);
    acor->guide = (struct sim_guide){draw, SIM_LGL, .stays_near = true};
    sim_spec_word(spec, "level", (const char *const[]){"switch", "packet", NULL}, &acor->variant);
    return &acor->guide;
}
