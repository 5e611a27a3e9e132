#include "doom.h"

#include "support/job.h"
#include "support/random.h"

#include <inttypes.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static bool is_doomed, is_counting_down;
static int fatal_stage;

uint64_t doom_seed(void)
{
    const char *text = getenv("KILL_SEED");
    return text ? strtoull(text, NULL, 10) : 0;
}

void doom_plan(int stage)
{
    is_doomed = true;
    fatal_stage = stage;
}

static void die_after_ns(long delay_ns)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    CHECK_EQUAL(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = delay_ns}, NULL);
}

#ifdef __x86_64__
static volatile sig_atomic_t instructions_left;

static void count_instruction(int signal)
{
    (void)signal;
    if (--instructions_left == 0)
        raise(SIGKILL);
}

/* A timer mostly finds a rank asleep. The processor's trap flag finds it at work. */
static void die_after_instructions(int count)
{
    instructions_left = count;
    sigaction(SIGTRAP, &(struct sigaction){.sa_handler = count_instruction}, NULL);
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | 1 << 8);
}
#else
static void die_after_instructions(int count)
{
    die_after_ns(count);
}
#endif

void doom_reach(int stage)
{
    if (!is_doomed || is_counting_down || stage != fatal_stage)
        return;
    is_counting_down = true;
    uint64_t seed = doom_seed() * 1000 + (uint64_t)rank;
    if (stage == DOOM_INIT)
        die_after_ns(1 + random_below(&seed, 200000 << random_below(&seed, 8)));
    else if (random_below(&seed, 3) == 0)
        die_after_ns(1 + random_below(&seed, 10000 << random_below(&seed, 8)));
    else
        die_after_instructions(1 + random_below(&seed, 1000 << random_below(&seed, 5)));
}

void doom_finish(uint64_t digest)
{
    doom_reach(DOOM_FINALIZE);
    CHECK_EQUAL(MPI_Finalize(), MPI_SUCCESS);
    if (is_doomed)
        raise(SIGKILL);
    printf("rank %d has finished with %" PRIx64 "\n", rank, digest);
    exit(EXIT_SUCCESS);
}
