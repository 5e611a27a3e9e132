#include "stream/agent_thread.h"

#include "base/clock.h"
#include "base/counters.h"
#include "base/guest.h"
#include "stream/owner.h"
#include "stream/seat.h"

#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { MOST_DOORS = 2 /* The job's, and that of outsiders. */ };

static pthread_t thread;
static void (*body)(void);
static SL_THREAD_LOCAL bool is_agent;

static struct sl_cpus cpus;
static struct sl_seat seat;
static bool is_seated;

/* The first is an eventfd, for knocks. */
static struct pollfd doors[1 + MOST_DOORS];
static nfds_t door_count;

sl_status sl_agent_thread_prepare(void)
{
    if (sl_offload.place == SL_PLACE_AUTO)
        return SL_OK;
    sl_cpus_survey(&cpus);
    return sl_seat_choose(&sl_offload, &cpus, &seat);
}

void sl_agent_thread_take_seat(void)
{
    if (is_seated)
        return;
    is_seated = true;
    /* Reading the topology takes milliseconds, and most jobs with a door never need it. */
    if (sl_offload.place == SL_PLACE_AUTO) {
        sl_cpus_survey(&cpus);
        sl_seat_choose(&sl_offload, &cpus, &seat);
    }
    seat.is_spare &= sched_setaffinity(0, sizeof seat.cpus, &seat.cpus) == 0;
}

bool sl_agent_has_spare_cpu(void)
{
    return seat.is_spare;
}

bool sl_agent_is_caller(void)
{
    return is_agent;
}

/* The counter itself has the time of the threads that have ended. */
static uint64_t cpu_ns(void)
{
    clockid_t clock;
    struct timespec spent = {0};
    if (pthread_getcpuclockid(thread, &clock) == 0)
        clock_gettime(clock, &spent);
    return sl_counters[SL_AGENT_CPU_NS] + (uint64_t)sl_ns_of(spent);
}

static void *live(void *unused SL_UNUSED)
{
    is_agent = sl_visitor.is_counted = true;
    body();
    sl_engine_enter();
    sl_counters[SL_AGENT_CPU_NS] = cpu_ns();
    sl_gauges[SL_AGENT_CPU_NS] = NULL;
    sl_engine_leave();
    return NULL;
}

bool sl_agent_thread_start(void (*run)(void))
{
    body = run;
    is_seated = false;
    bool has_started = sl_start_own_thread(&thread, "sluice-agent", live, NULL) == 0;
    if (has_started)
        sl_gauges[SL_AGENT_CPU_NS] = cpu_ns;
    return has_started;
}

void sl_agent_thread_join(void)
{
    unsigned depth = sl_engine_step_out();
    pthread_join(thread, NULL);
    sl_engine_step_in(depth);
}

void sl_agent_thread_add_door(int fd)
{
    if (door_count == 0) {
        doors[0] = (struct pollfd){.fd = eventfd(0, EFD_CLOEXEC), .events = POLLIN};
        if (doors[0].fd < 0)
            return;
        door_count++;
    }
    doors[door_count++] = (struct pollfd){.fd = fd, .events = POLLIN};
}

void sl_agent_thread_close_doors(void)
{
    if (door_count > 0)
        close(doors[0].fd);
    door_count = 0;
}

bool sl_agent_thread_has_doors(void)
{
    return door_count > 0;
}

void sl_agent_thread_knock(void)
{
    if (door_count > 0)
        eventfd_write(doors[0].fd, 1);
}

bool sl_agent_thread_watch_doors(void)
{
    bool is_woken = poll(doors, door_count, -1) > 0;
    if (is_woken && doors[0].revents)
        eventfd_read(doors[0].fd, &(eventfd_t){0});
    return is_woken && !doors[0].revents;
}
