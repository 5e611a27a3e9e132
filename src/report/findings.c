#include "report/findings.h"

#include "base/memory.h"
#include "report/wording.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_OF_A_KIND = 3,
    STANDS_OUT = 3, /* Times the median. */
    LEAST_HOT_BYTES = 64 * SL_KIB,
    MANY_MESSAGES = 1000,
    DEEP = 32
};

static const double LEAST_STALL = 0.05, WIDE_STALL = 0.2, FULL_PORT = 0.7;

struct inquiry {
    const struct sl_report *report;
    const char *period;
    struct sl_rank_report sum;
    struct sl_findings *findings;
    struct sl_traffic_finding *last;
    struct ranking {
        uint64_t value;
        int rank;
    } * order;   /* The ranks that have answered, as order_by has left them. */
    int *listed; /* Room for every rank. */
};

static SL_PRINTF(2) void say(struct inquiry *inquiry, const char *format, ...)
{
    char *text = inquiry->last->text;
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, sizeof inquiry->last->text - used, format, arguments);
    va_end(arguments);
    text[0] = (char)toupper((unsigned char)text[0]);
}

static void begin(struct inquiry *inquiry, const char *kind, int rank)
{
    struct sl_findings *findings = inquiry->findings;
    inquiry->last = &findings->each[findings->count++];
    *inquiry->last = (struct sl_traffic_finding){.kind = kind, .rank = rank};
}

static int compare_rankings(const void *left, const void *right)
{
    const struct ranking *a = left, *b = right;
    return a->value != b->value ? (a->value < b->value ? 1 : -1) : a->rank - b->rank;
}

/* Puts the greatest first, by a member of struct sl_rank_report, and returns the lower median. */
static uint64_t order_by(struct inquiry *inquiry, size_t member_offset)
{
    const struct sl_report *report = inquiry->report;
    struct ranking *next = inquiry->order;
    for (int rank = 0; rank < report->rank_count; rank++) {
        if (report->ranks[rank].has_answered) {
            next->rank = rank;
            memcpy(&next++->value, (char *)&report->ranks[rank] + member_offset, sizeof(uint64_t));
        }
    }
    qsort(inquiry->order, (size_t)report->answer_count, sizeof *next, compare_rankings);
    return inquiry->order[report->answer_count / 2].value;
}

#define ORDER_BY(inquiry, member) order_by(inquiry, offsetof(struct sl_rank_report, member))

static bool stands_out(const struct inquiry *inquiry, int place, uint64_t median)
{
    return place < SL_MIN(MOST_OF_A_KIND, inquiry->report->answer_count) &&
           inquiry->order[place].value / STANDS_OUT > median;
}

static void find_missing_ranks(struct inquiry *inquiry)
{
    int count = 0;
    for (int rank = 0; rank < inquiry->report->rank_count; rank++)
        if (!inquiry->report->ranks[rank].has_answered)
            inquiry->listed[count++] = rank;
    if (count == 0)
        return;
    begin(inquiry, "missing_ranks", SL_OF_NO_RANK);
    say(inquiry, "nothing is known of what %s sent.", sl_rank_words(inquiry->listed, count).text);
}

/* Names the stretch that holds nine tenths of the stalls on a rank, if that says something. */
static void say_when(struct inquiry *inquiry, int rank)
{
    const struct sl_report *report = inquiry->report;
    const struct sl_timeline *series = &report->series[SL_RANKS_STALL_CAUSED];
    const uint64_t *row = sl_timeline_row(series, rank / report->rank_blocks.size);
    uint64_t total = 0, so_far = 0;
    int count = sl_report_interval_count(report), first = 0, end = 0;
    for (int interval = 0; interval < count; interval++)
        total += row[interval];
    for (; so_far < total - total / 20; end++) {
        so_far += row[end];
        first += so_far <= total / 20;
    }
    if (total > 0 && total / 2 < report->ranks[rank].stall_caused_ns && end - first < count * 3 / 4)
        say(inquiry, ", mostly from %s to %s", sl_time_words(first * series->interval_ns).text,
            sl_time_words(SL_MIN(end * series->interval_ns, report->duration_ns)).text);
}

/* A send that waits while its program computes holds nothing up. */
static uint64_t felt_ns(const struct sl_rank_report *sender, uint64_t stall_ns)
{
    return SL_MIN(stall_ns, sender->in_mpi_ns);
}

static bool tell_of_stalls_on(struct inquiry *inquiry, int rank)
{
    const struct sl_report *report = inquiry->report;
    int count = 0;
    double shares = 0;
    for (size_t i = 0; i < report->pair_count; i++) {
        const struct sl_pair *pair = &report->pairs[i];
        double share = sl_share_of_run(report, felt_ns(&report->ranks[pair->from], pair->stall_ns));
        if (pair->to == rank && share >= LEAST_STALL) {
            inquiry->listed[count++] = pair->from;
            shares += share;
        }
    }
    if (count == 0)
        return false;
    begin(inquiry, "stalled_senders", rank);
    say(inquiry, "%s stalled %s of %s sending to rank %d",
        sl_rank_words(inquiry->listed, count).text, sl_share_words(shares / count).text,
        inquiry->period, rank);
    say_when(inquiry, rank);
    double in_mpi = sl_share_of_run(report, report->ranks[rank].in_mpi_ns);
    if (in_mpi < 0.5)
        say(inquiry, ". That rank was in MPI for only %s of it", sl_share_words(in_mpi).text);
    say(inquiry, ".");
    return true;
}

static void find_stalls(struct inquiry *inquiry)
{
    const struct sl_report *report = inquiry->report;
    uint64_t median = ORDER_BY(inquiry, stall_caused_ns), felt = 0;
    bool has_culprit = false;
    for (int place = 0; stands_out(inquiry, place, median); place++)
        has_culprit |= tell_of_stalls_on(inquiry, inquiry->order[place].rank);
    for (int rank = 0; rank < report->rank_count; rank++)
        felt += felt_ns(&report->ranks[rank], report->ranks[rank].stalled_ns);
    if (has_culprit || sl_share_of_all(report, felt) < WIDE_STALL)
        return;
    begin(inquiry, "wide_stall", SL_OF_NO_RANK);
    say(inquiry, "the ranks stalled %s of %s in sending, and no one receiver stands out.",
        sl_share_words(sl_share_of_all(report, felt)).text, inquiry->period);
}

/* Lists those that sent at least half as much as the heaviest, if they are most of it. */
static void say_from_whom(struct inquiry *inquiry, int rank)
{
    const struct sl_report *report = inquiry->report;
    const struct sl_pair *end = report->pairs + report->pair_count;
    uint64_t heaviest = 0, covered = 0;
    int count = 0;
    for (const struct sl_pair *pair = report->pairs; pair < end; pair++)
        if (pair->to == rank)
            heaviest = SL_MAX(heaviest, pair->bytes);
    for (const struct sl_pair *pair = report->pairs; pair < end; pair++) {
        if (pair->to == rank && pair->bytes >= heaviest / 2) {
            inquiry->listed[count++] = pair->from;
            covered += pair->bytes;
        }
    }
    if (covered > report->ranks[rank].received_bytes / 2)
        say(inquiry, ", mostly from %s", sl_rank_words(inquiry->listed, count).text);
}

static void find_hot_ranks(struct inquiry *inquiry, bool receivers)
{
    uint64_t median = receivers ? ORDER_BY(inquiry, received_bytes) : ORDER_BY(inquiry, sent_bytes);
    if (inquiry->report->answer_count <= 2)
        return;
    /* Where more stand out than are named, it is the shape of the job, and no hot spot. */
    if (inquiry->report->answer_count > MOST_OF_A_KIND)
        median = SL_MAX(median, inquiry->order[MOST_OF_A_KIND].value);
    for (int place = 0; stands_out(inquiry, place, median); place++) {
        struct ranking hot = inquiry->order[place];
        if (hot.value < LEAST_HOT_BYTES)
            return;
        begin(inquiry, receivers ? "hot_receiver" : "hot_sender", hot.rank);
        say(inquiry, "rank %d is a hot %s: it %s %s", hot.rank, receivers ? "receiver" : "sender",
            receivers ? "received" : "sent", sl_size_words((double)hot.value).text);
        if (receivers)
            say_from_whom(inquiry, hot.rank);
        uint64_t typical = inquiry->order[inquiry->report->answer_count / 2].value;
        say(inquiry, ", against %s for the median rank.", sl_size_words((double)typical).text);
    }
}

static void find_laggards(struct inquiry *inquiry)
{
    const struct sl_report *report = inquiry->report;
    ORDER_BY(inquiry, in_mpi_ns);
    uint64_t usual_ns = inquiry->order[(report->answer_count - 1) / 2].value, laggards_ns = 0;
    int count = 0;
    for (int rank = 0; rank < report->rank_count; rank++) {
        if (report->ranks[rank].has_answered && report->ranks[rank].in_mpi_ns < usual_ns / 2) {
            inquiry->listed[count++] = rank;
            laggards_ns += report->ranks[rank].in_mpi_ns;
        }
    }
    if (count == 0 || sl_share_of_run(report, usual_ns) < 0.5)
        return;
    begin(inquiry, "imbalance", count == 1 ? inquiry->listed[0] : SL_OF_NO_RANK);
    say(inquiry, "the others may be waiting for %s, which spent %s of %s in MPI against their %s.",
        sl_rank_words(inquiry->listed, count).text,
        sl_share_words(sl_share_of_run(report, laggards_ns) / count).text, inquiry->period,
        sl_share_words(sl_share_of_run(report, usual_ns)).text);
}

static void find_backlog(struct inquiry *inquiry)
{
    ORDER_BY(inquiry, counters[SL_UNEXPECTED_MESSAGES_PEAK]);
    int rank = inquiry->order->rank;
    const uint64_t *counters = inquiry->report->ranks[rank].counters;
    if (counters[SL_UNEXPECTED_MESSAGES_PEAK] < MANY_MESSAGES)
        return;
    begin(inquiry, "unexpected_messages", rank);
    say(inquiry,
        "rank %d held up to %" PRIu64 " messages and %s that it had not asked for: %s of its "
        "messages came before their receives.",
        rank, counters[SL_UNEXPECTED_MESSAGES_PEAK],
        sl_size_words((double)counters[SL_UNEXPECTED_BYTES_PEAK]).text,
        sl_share_words(sl_share_of(counters[SL_UNEXPECTED_ARRIVALS], sl_arrivals_in(counters)))
            .text);
}

static void find_deep_searches(struct inquiry *inquiry, enum sl_queue_name queue)
{
    bool is_posted = queue == SL_POSTED_QUEUE;
    order_by(inquiry, offsetof(struct sl_rank_report, queues[0].depths.sum) +
                          queue * sizeof(struct sl_queue_summary));
    int rank = inquiry->order->rank;
    const struct sl_depths *depths = &inquiry->report->ranks[rank].queues[queue].depths;
    uint64_t matches = sl_depths_count(depths);
    if (matches < MANY_MESSAGES || depths->sum / matches < DEEP)
        return;
    begin(inquiry, "deep_search", rank);
    say(inquiry,
        "rank %d matches out of order: the match lay %" PRIu64 " deep among its %s on average, "
        "and %" PRIu64 " at most.",
        rank, depths->sum / matches, is_posted ? "posted receives" : "unexpected messages",
        depths->most);
}

/* A port's load, or one of its counts. */
static double measure_port(const struct sl_report *report, const struct sl_port_total *port,
                           enum sl_port_counter counter)
{
    if (counter > SL_PORT_RECEIVED_BYTES)
        return (double)port->counts.of[counter];
    if (port->bits_per_s == 0)
        return 0;
    double busy_ns = 8.0 * SL_NS_PER_S * sl_share_of(port->counts.of[counter], port->bits_per_s);
    double load = busy_ns / (double)SL_MAX(report->duration_ns, 1);
    return load >= FULL_PORT ? load : 0;
}

static void find_worst_port(struct inquiry *inquiry, enum sl_port_counter counter)
{
    static const char *const COUNTED[SL_PORT_COUNTERS] = {
        "sent", "received", "ticks of waiting for the fabric's credit", "dropped packets",
        "receive errors"};
    const struct sl_report *report = inquiry->report;
    const char *host_name = NULL, *port_name = NULL;
    double worst = 0;
    int count = 0;
    for (const struct sl_host_report *host = report->hosts;
         host < report->hosts + report->host_count; host++) {
        for (int i = 0; i < host->port_count; i++) {
            double measure = measure_port(report, &host->ports[i], counter);
            count += measure > 0;
            if (measure > worst) {
                worst = measure;
                host_name = host->name;
                port_name = host->ports[i].name;
            }
        }
    }
    if (count == 0)
        return;
    bool is_load = counter <= SL_PORT_RECEIVED_BYTES;
    begin(inquiry, is_load ? "full_port" : "port_trouble", SL_OF_NO_RANK);
    say(inquiry, "port %s of host %s ", port_name, host_name);
    if (is_load)
        say(inquiry, "%s at %s of its rate", COUNTED[counter], sl_share_words(worst).text);
    else
        say(inquiry, "counted %.0f %s", worst, COUNTED[counter]);
    if (count > 1)
        say(inquiry, ", the most of %d such ports", count);
    say(inquiry, ".");
}

static void find_longest_call(struct inquiry *inquiry)
{
    const struct sl_report *report = inquiry->report;
    const struct sl_call_report *longest = report->calls;
    for (int place = 1; place < report->call_count; place++)
        if (report->calls[place].ns > longest->ns)
            longest = &report->calls[place];
    if (!longest || sl_share_of_all(report, longest->ns) < LEAST_STALL)
        return;
    begin(inquiry, "longest_call", SL_OF_NO_RANK);
    say(inquiry, "the ranks spent %s of %s in MPI, and %s in %s alone.",
        sl_share_words(sl_share_of_all(report, inquiry->sum.in_mpi_ns)).text, inquiry->period,
        sl_share_words(sl_share_of_all(report, longest->ns)).text, longest->name);
}

/* Stalls, hot receivers and hot senders may each give several. Missing ranks, laggards, the backlog
 * and the longest call give one each, as does each queue and each counter of the ports. */
_Static_assert(3 * MOST_OF_A_KIND + 4 + SL_QUEUE_NAMES + SL_PORT_COUNTERS <= SL_MOST_FINDINGS,
               "every finding has a place");

void sl_findings_of(const struct sl_report *report, const char *period,
                    struct sl_findings *findings)
{
    struct inquiry inquiry = {
        .report = report, .period = period, .sum = sl_report_sum(report), .findings = findings};
    inquiry.order = sl_resize(NULL, (size_t)report->rank_count, sizeof *inquiry.order);
    inquiry.listed = sl_resize(NULL, (size_t)report->rank_count, sizeof *inquiry.listed);
    findings->count = 0;
    find_missing_ranks(&inquiry);
    find_stalls(&inquiry);
    find_hot_ranks(&inquiry, true);
    find_hot_ranks(&inquiry, false);
    find_laggards(&inquiry);
    find_backlog(&inquiry);
    for (enum sl_queue_name queue = 0; queue < SL_QUEUE_NAMES; queue++)
        find_deep_searches(&inquiry, queue);
    for (enum sl_port_counter counter = 0; counter < SL_PORT_COUNTERS; counter++)
        find_worst_port(&inquiry, counter);
    find_longest_call(&inquiry);
    free(inquiry.order);
    free(inquiry.listed);
}
