#include "launch/topology.h"

#include "base/memory.h"
#include "launch/layout.h"
#include "launch/placement.h"

#include <hwloc/glibc-sched.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

enum { MAX_TURNS = 256 };

/* Only a variable turns plugins off. It is put back, since srun would hand it to the ranks. */
static int start_hwloc(hwloc_topology_t *topology)
{
    static const char NAME[] = "HWLOC_PLUGINS_PATH";
    const char *users = getenv(NAME);
    char *saved = users ? sl_copy_text(users) : NULL;
    setenv(NAME, "", 1);
    int result = hwloc_topology_init(topology);
    if (saved)
        setenv(NAME, saved, 1);
    else
        unsetenv(NAME);
    free(saved);
    return result;
}

/* Reads no more than placement needs: devices, plugins and CPUID would take longer than a job. */
static sl_status load_topology(const cpu_set_t *allowed, hwloc_topology_t *out)
{
    hwloc_topology_t topology;
    if (start_hwloc(&topology) != 0)
        return sl_fail_errno("cannot start hwloc");
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    hwloc_cpuset_from_glibc_sched_affinity(topology, cpus, allowed, sizeof *allowed);
    sl_status status = SL_OK;
    if (hwloc_topology_load(topology) == 0 &&
        hwloc_topology_restrict(topology, cpus, HWLOC_RESTRICT_FLAG_REMOVE_CPULESS) == 0) {
        *out = topology;
    } else {
        status = sl_fail_errno("cannot read the CPU topology; give -n and --bind-to none");
        hwloc_topology_destroy(topology);
    }
    hwloc_bitmap_free(cpus);
    return status;
}

/* The lowest number that no other running job of this host holds. It is held as the name of an
 * abstract socket, which accepts nothing and vanishes with the job. */
static int claim_turn(void)
{
    int holder = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    for (int turn = 0; holder >= 0 && turn < MAX_TURNS; turn++) {
        struct sockaddr_un name = {.sun_family = AF_UNIX};
        snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "sluice-binding-%d", turn);
        if (bind(holder, (struct sockaddr *)&name, sizeof name) == 0)
            return turn;
    }
    return 0;
}

static bool is_to_be_bound(const struct sl_plan *plan, int cpu_count)
{
    if (plan->binding == SL_BIND_SHARE)
        return plan->here.count > 1 && plan->here.count <= cpu_count;
    return plan->binding != SL_BIND_NONE && plan->here.count > 0;
}

static sl_status bind_ranks(struct sl_plan *plan, hwloc_topology_t topology)
{
    bool by_default = plan->binding == SL_BIND_SHARE;
    plan->cpus = sl_alloc_zeroed((size_t)plan->here.count, sizeof *plan->cpus);
    if (sl_place_ranks(topology, plan->binding, by_default ? 0 : claim_turn(), plan->here.count,
                       plan->cpus))
        return SL_OK;
    free(plan->cpus);
    plan->cpus = NULL;
    return by_default
               ? SL_OK
               : sl_fail(SL_ERR_ARG, "this machine has nothing of the kind that --bind-to names");
}

sl_status sl_topology_fit(struct sl_plan *plan)
{
    /* With more CPUs than a set holds this fails, and ranks are unbound by default. */
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);

    hwloc_topology_t topology = NULL;
    sl_status status = SL_OK;
    if (plan->program_count == 1 && plan->programs[0].rank_count == 0) {
        status = load_topology(&allowed, &topology);
        if (status != SL_OK)
            return status;
        plan->programs[0].rank_count = sl_count_cores(topology);
    }
    if (plan->rank_count == 0) {
        status = sl_layout_here(plan);
        plan->universe_size = SL_MAX(plan->rank_count, CPU_COUNT(&allowed));
    }
    if (status == SL_OK && is_to_be_bound(plan, CPU_COUNT(&allowed))) {
        if (!topology)
            status = load_topology(&allowed, &topology);
        if (status == SL_OK)
            status = bind_ranks(plan, topology);
    }
    if (topology)
        hwloc_topology_destroy(topology);
    return status;
}
