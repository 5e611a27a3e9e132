/* The program behind `sluice bench generate`: sluice-generate COUNT BURST GAP_NS COMPUTES BYTES...
 *
 * Rank 0 sends to rank 1, and prints a row of figures for each size. */
#include "base/counters.h"
#include "base/futex.h"
#include "base/memory.h"
#include "base/text.h"
#include "generate/generator.h"
#include "mpi/coll/coll.h"
#include "mpi/phase/phase.h"
#include "mpi/runtime/world.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SENDER, RECEIVER };
enum { COUNT = 1, BURST, GAP, COMPUTES, FIRST_SIZE };
enum { STRETCH_NS = SL_NS_PER_MS };

static int64_t number_in(const char *word)
{
    int64_t number;
    if (!sl_parse_integer(word, 0, INT64_MAX, &number))
        sl_die("'%s' is no number", word);
    return number;
}

static void compute_a_stretch(void)
{
    for (int64_t end_ns = sl_now_ns() + STRETCH_NS; sl_now_ns() < end_ns;)
        continue;
}

/* Where the layout leaves the generator to the program, that waits for it, or tests it between
 * stretches of computing. */
static void see_through(struct sl_generator *generator, bool computes)
{
    struct sl_request *task = sl_generator_start(generator);
    bool is_left_to_agent = !generator->chore.calls_program;
    while (!generator->is_done && (computes || is_left_to_agent)) {
        unsigned depth = sl_engine_step_out();
        if (computes)
            compute_a_stretch();
        else
            sl_futex_wait(&generator->is_done, false, SL_FOREVER);
        sl_engine_step_in(depth);
        if (!is_left_to_agent)
            sl_engine_catch_up();
    }
    sl_insist(sl_wait(&task, NULL));
}

static int ascending(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static void send_all(struct sl_pattern pattern, const char *buffer, bool computes)
{
    size_t bursts = (size_t)sl_pattern_bursts(&pattern);
    int64_t *late = sl_alloc(bursts * sizeof *late);
    memset(late, -1, bursts * sizeof *late); /* No page fault is to delay a burst. */
    struct sl_generator generator = {
        .pattern = pattern, .payload = buffer, .dest = RECEIVER, .lateness_ns = late};
    uint64_t agent_ns = sl_counter_read(SL_AGENT_CPU_NS);
    see_through(&generator, computes);
    agent_ns = sl_counter_read(SL_AGENT_CPU_NS) - agent_ns;

    double jitter_ns;
    sl_insist(sl_recv(&jitter_ns, sizeof jitter_ns, SL_BYTE, RECEIVER, 0, SL_COMM_WORLD, NULL));
    qsort(late, bursts, sizeof *late, ascending);
    printf("%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %f %" PRIu64 "\n",
           generator.sent_by_agent, generator.end_ns - generator.start_ns, late[bursts / 2],
           late[bursts * 99 / 100], late[bursts - 1], jitter_ns, agent_ns);
    free(late);
}

/* Answers with the standard deviation of the time from one burst's arrival to the next's. */
static void receive_all(struct sl_pattern pattern, char *buffer)
{
    double intervals = 0, mean = 0, squares = 0;
    int64_t last_ns = 0;
    for (int64_t number = 0; number < pattern.count; number++) {
        struct sl_outcome outcome;
        sl_insist(
            sl_recv(buffer, pattern.bytes, SL_BYTE, SENDER, SL_ANY_TAG, SL_COMM_WORLD, &outcome));
        if (outcome.tag != sl_pattern_tag(number) || (int64_t)outcome.bytes != pattern.bytes)
            sl_die("message %" PRId64 " did not arrive whole and in its turn", number);
        if (number % pattern.burst != 0)
            continue;
        int64_t now_ns = sl_now_ns();
        if (number > 0) {
            double interval = (double)(now_ns - last_ns), surprise = interval - mean;
            mean += surprise / ++intervals;
            squares += surprise * (interval - mean);
        }
        last_ns = now_ns;
    }
    double jitter_ns = sqrt(squares / fmax(intervals, 1));
    sl_insist(sl_send(&jitter_ns, sizeof jitter_ns, SL_BYTE, SENDER, 0, SL_COMM_WORLD));
}

int main(int argc, char **argv)
{
    if (argc <= FIRST_SIZE)
        sl_die("this program is run by `sluice bench generate`");
    sl_engine_enter();
    sl_insist(sl_init());
    if (SL_COMM_WORLD->size != 2)
        sl_die("the generator needs two ranks");
    for (int i = FIRST_SIZE; i < argc; i++) {
        struct sl_pattern pattern = {number_in(argv[COUNT]), number_in(argv[i]),
                                     number_in(argv[BURST]), number_in(argv[GAP])};
        char *buffer = memset(sl_alloc((size_t)pattern.bytes + 1), 1, (size_t)pattern.bytes);
        sl_insist(sl_barrier(SL_COMM_WORLD));
        if (SL_COMM_WORLD->rank == SENDER)
            send_all(pattern, buffer, number_in(argv[COMPUTES]));
        else
            receive_all(pattern, buffer);
        free(buffer);
    }
    sl_insist(sl_finalize());
    sl_engine_leave();
    return EXIT_SUCCESS;
}
