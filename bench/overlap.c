/* The measurements behind `sluice bench overlap` and `sluice bench model`: a row of nanoseconds for
 * each size among the arguments.
 *
 * Rank 0 sends and rank 1 receives. One of them posts, works and waits, while the other only waits.
 */
#include "bench.h"
#include "sandia.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SENDER, RECEIVER };
enum { LEAST_TRIALS = 7, MOST_TRIALS = 101, CALIBRATION_STEPS = 20000 };
static const double TRIALS_SECONDS = 0.002, LEAST_SECONDS = 1e-9;

/* The agent adapts to whether the program stays away, and is given this long to do so. */
static const double SETTLING_SECONDS = 0.05;

/* Not so long that the other rank goes to sleep: waking it would pass for overhead. */
static const double AWAY_SECONDS = 0.001, AWAY_TRANSFERS = 4;

static int worker, message_bytes;
static bool times_calls; /* Else the loop is spared the readings of the clock within it. */
static double step_seconds, clock_seconds;
static MPI_T_pvar_session session;
static MPI_T_pvar_handle agent_cpu;

/* A count of steps and not a time, so that it takes longer if the agent takes its CPU. */
static void work(long steps)
{
    static volatile uint64_t result;
    uint64_t state = result;
    for (long i = 0; i < steps; i++)
        state = state * state + 1;
    result = state;
}

static void calibrate(void)
{
    double steps[MOST_TRIALS], readings[MOST_TRIALS];
    for (int trial = 0; trial < MOST_TRIALS; trial++) {
        double start = MPI_Wtime();
        work(CALIBRATION_STEPS);
        double end = MPI_Wtime();
        readings[trial] = MPI_Wtime() - end;
        steps[trial] = (end - start) / CALIBRATION_STEPS;
    }
    step_seconds = median(steps, MOST_TRIALS);
    clock_seconds = median(readings, MOST_TRIALS);
}

static double agent_seconds(void)
{
    unsigned long long ns;
    MPI_T_pvar_read(session, agent_cpu, &ns);
    return 1e-9 * (double)ns;
}

static struct loop_times time_once(long steps)
{
    MPI_Request request;
    MPI_Barrier(pair);
    double start = MPI_Wtime();
    if (rank == SENDER)
        MPI_Isend(out, message_bytes, MPI_BYTE, RECEIVER, 0, pair, &request);
    else
        MPI_Irecv(in, message_bytes, MPI_BYTE, SENDER, 0, pair, &request);
    double posted = times_calls ? MPI_Wtime() : 0;
    work(steps);
    double worked = times_calls ? MPI_Wtime() : 0;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    double end = MPI_Wtime();

    /* The other rank's part is over, so that the work now has no transfer beside it. */
    MPI_Barrier(pair);
    double again = MPI_Wtime();
    work(steps);
    return (struct loop_times){.work = MPI_Wtime() - again - clock_seconds,
                               .loop = end - start - clock_seconds,
                               .calls = posted - start + end - worked - 2 * clock_seconds};
}

/* Both ranks get the worker's medians. */
static struct loop_times time_loop(double work_seconds, bool counts)
{
    long steps = rank == worker ? lround(work_seconds / step_seconds) : 0;
    double once = -MPI_Wtime();
    time_once(steps);
    once += MPI_Wtime();
    MPI_Bcast(&once, 1, MPI_DOUBLE, worker, pair);
    for (long left = counts ? lround(SETTLING_SECONDS / once) : 0; left > 0; left--)
        time_once(steps);
    double seconds = counts ? SETTLING_SECONDS : TRIALS_SECONDS;
    int trials = (int)fmin(fmax(seconds / once, LEAST_TRIALS), MOST_TRIALS);

    double loops[MOST_TRIALS], works[MOST_TRIALS], calls[MOST_TRIALS], before = agent_seconds();
    for (int trial = 0; trial < trials; trial++) {
        struct loop_times times = time_once(steps);
        loops[trial] = fmax(times.loop, LEAST_SECONDS);
        works[trial] = times.work;
        calls[trial] = fmax(times.calls, 0);
    }
    struct loop_times times = {median(loops, trials), median(works, trials), median(calls, trials),
                               (agent_seconds() - before) / trials};
    MPI_Bcast(&times, sizeof times, MPI_BYTE, worker, pair);
    return times;
}

/* With ample work between the post and the wait. */
static struct loop_times time_calls(double transfer_seconds)
{
    times_calls = true;
    struct loop_times times = time_loop(AWAY_SECONDS + AWAY_TRANSFERS * transfer_seconds, true);
    times_calls = false;
    return times;
}

static void print_ns(double seconds)
{
    if (rank == 0)
        printf(" %f", 1e9 * seconds);
}

static void for_each_size(void (*print_row)(void))
{
    if (pair == MPI_COMM_NULL)
        return;
    int provided, index, count;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    MPI_T_pvar_session_create(&session);
    require(MPI_T_pvar_get_index("agent_cpu_ns", MPI_T_PVAR_CLASS_TIMER, &index) == MPI_SUCCESS,
            "the agent's CPU time");
    MPI_T_pvar_handle_alloc(session, index, NULL, &agent_cpu, &count);
    MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES);
    touch_buffers();
    calibrate();
    for (char **word = arguments; *word; word++) {
        message_bytes = (int)strtol(*word, NULL, 10);
        print_row();
        if (rank == 0)
            putchar('\n');
    }
    MPI_T_pvar_session_free(&session);
    MPI_T_finalize();
}

static void print_overlap(void)
{
    for (worker = SENDER; worker <= RECEIVER; worker++) {
        time_loop(0, false); /* Warms the path up. */
        struct overlap overlap = find_overlap(time_loop);
        print_ns(overlap.transfer);
        print_ns(overlap.overhead);
        print_ns(overlap.agent);
        print_ns(time_calls(overlap.transfer).calls);
    }
}

/* In the order of enum sl_cost. */
static void print_costs(void)
{
    double latency = seconds_each(pair, ping_pong, message_bytes), agent = 0;
    print_ns(latency);
    print_ns(seconds_each(pair, stream_window, message_bytes));
    for (worker = SENDER; worker <= RECEIVER; worker++) {
        struct loop_times times = time_calls(latency);
        print_ns(times.calls);
        agent += times.agent;
    }
    print_ns(agent);
}

void bench_overlap(void)
{
    for_each_size(print_overlap);
}

void bench_model(void)
{
    for_each_size(print_costs);
}
