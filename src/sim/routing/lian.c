/* After LIAN (Benito and others): a switch counts what it injects towards each group, assumes that
 * the others do likewise, and leaves out each local hop of a detour that the load does not call
 * for. The rules are ours. Loads are fractions of a link.
 *
 * In a palm tree, a packet for the group q * h + r further on leaves its intermediate group q or
 * q + 1 switches after the one that it entered by. Traffic for few groups thus crowds a few local
 * links there, unless a random hop comes first. */
#include "base/memory.h"
#include "sim/base/random.h"
#include "sim/engine/network.h"
#include "sim/routing/dragonfly.h"

#include <math.h>

enum { EPOCH_PACKETS = 128, EAGER = 2, RELUCTANT = -1 };
static const double GAIN = 0.5, HYSTERESIS = 0.8;
/* A detour takes two global links, so a switch's own are full when it offers half of them. */
static const double BUSY_SWITCH = 0.5, BUSY_LOCAL_LINK = 0.7, BUSY_GLOBAL_LINK = 0.9;
static const double CALM_GLOBAL_LINK = 0.8; /* Its queue is then still shorter than a detour. */

/* A switch has a row of these, one for each distance between groups. */
struct distance {
    int64_t epoch_bytes;
    double load;         /* From each node. */
    float minimal_share; /* That the minimal global link has room for, beside detours. */
    bool overloads_minimal, needs_second_hop;
};

struct switch_state {
    int64_t epoch_start_ps;
    bool needs_first_hop;
};

struct lian {
    struct sim_guide guide;
    struct switch_state *switches;
    struct distance *distances;
    double *local_loads; /* Scratch: by how many switches a local link skips. */
};

static void compare(bool *is_above, double value, double threshold)
{
    *is_above = value > threshold * (*is_above ? HYSTERESIS : 1);
}

static void estimate_local_links(const struct sim_dragonfly *fly, struct distance *row,
                                 double *loads)
{
    int a = fly->a, h = fly->h;
    for (int skip = 0; skip < a; skip++)
        loads[skip] = 0;
    for (int i = 1; i < fly->group_count; i++) {
        double cable_load = row[i].load * fly->p / h;
        loads[i / h % a] += (h - i % h) * cable_load;
        loads[(i / h + 1) % a] += i % h * cable_load;
    }
    loads[0] = 0;
    for (int i = 1; i < fly->group_count; i++)
        compare(&row[i].needs_second_hop,
                fmax(loads[i / h % a], i % h ? loads[(i / h + 1) % a] : 0), BUSY_LOCAL_LINK);
}

/* `capacity` is the bytes that the switch's nodes could have sent in the epoch. */
static void end_epoch(struct lian *lian, const struct sim_trip *trip, struct distance *row,
                      double capacity)
{
    const struct sim_dragonfly *fly = trip->fly;
    double total = 0;
    for (int i = 1; i < fly->group_count; i++) {
        row[i].load += GAIN * ((double)row[i].epoch_bytes / capacity - row[i].load);
        row[i].epoch_bytes = 0;
        total += row[i].load;
    }
    compare(&lian->switches[trip->from].needs_first_hop, total * fly->p / fly->h, BUSY_SWITCH);
    double dominant = total * fmin(0.75, 3.0 / fly->group_count);
    double room = CALM_GLOBAL_LINK - 2 * total * fly->p / fly->h;
    for (int i = 1; i < fly->group_count; i++) {
        double group_load = row[i].load * fly->p * fly->a;
        compare(&row[i].overloads_minimal, row[i].load > dominant ? group_load : 0,
                BUSY_GLOBAL_LINK);
        row[i].minimal_share = row[i].overloads_minimal ? (float)(room / group_load) : 1;
    }
    estimate_local_links(fly, row, lian->local_loads);
}

static void end_epoch_if_due(struct lian *lian, const struct sim_trip *trip, struct distance *row)
{
    struct sim_network *network = trip->place->network;
    struct switch_state *state = &lian->switches[trip->from];
    int64_t elapsed_ps = sim_now(network) - state->epoch_start_ps;
    int64_t packet_ps = sim_packet_time(trip->fly, trip->place);
    if (elapsed_ps < EPOCH_PACKETS * packet_ps)
        return;
    state->epoch_start_ps += elapsed_ps;
    end_epoch(lian, trip, row,
              (double)elapsed_ps / (double)packet_ps * sim_mean_packet(network) * trip->fly->p);
}

static struct sim_detour draw(struct sim_guide *guide, const struct sim_trip *trip)
{
    struct lian *lian = (struct lian *)guide;
    int groups = trip->fly->group_count;
    struct distance *row = lian->distances + (size_t)trip->from * (size_t)groups;
    struct distance *distance =
        row + (trip->to / trip->fly->a - trip->from / trip->fly->a + groups) % groups;
    if (trip->place->network)
        end_epoch_if_due(lian, trip, row);
    distance->epoch_bytes += trip->bytes;
    enum sim_shape shape = (lian->switches[trip->from].needs_first_hop ? SIM_LG : SIM_G) |
                           (distance->needs_second_hop ? SIM_GL : SIM_G);
    bool is_eager = distance->overloads_minimal &&
                    sim_random_fraction(trip->place->random) > distance->minimal_share;
    return (struct sim_detour){sim_draw_near_via(trip, shape), is_eager ? EAGER : RELUCTANT};
}

struct sim_guide *sim_lian_guide(SL_UNUSED struct sim_spec *spec, const struct sim_dragonfly *fly)
{
    size_t switches = (size_t)sim_switch_count(fly),
           distances = switches * (size_t)fly->group_count;
    struct lian *lian = sl_alloc_zeroed(1, sizeof *lian + switches * sizeof *lian->switches +
                                               distances * sizeof *lian->distances +
                                               (size_t)fly->a * sizeof(double));
    lian->guide = (struct sim_guide){draw, SIM_LGL, .stays_near = true, .spares_hops = true};
    lian->switches = (struct switch_state *)(lian + 1);
    lian->distances = (struct distance *)(lian->switches + switches);
    lian->local_loads = (double *)(lian->distances + distances);
    return &lian->guide;
}
