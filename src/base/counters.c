#include "base/counters.h"

const struct sl_counter_row sl_counter_table[SL_COUNTER_COUNT] = {
    [SL_MESSAGES_SENT] = {"messages_sent", SL_COUNTS_OCCURRENCES, SL_TOPIC_TRAFFIC,
                          "Messages that have left this rank."},
    [SL_BYTES_SENT] = {"bytes_sent", SL_SUMS_BYTES, SL_TOPIC_TRAFFIC,
                       "The payload of the messages sent."},
    [SL_MESSAGES_RECEIVED] = {"messages_received", SL_COUNTS_OCCURRENCES, SL_TOPIC_TRAFFIC,
                              "Messages that have arrived, whether or not a receive was posted."},
    [SL_BYTES_RECEIVED] = {"bytes_received", SL_SUMS_BYTES, SL_TOPIC_TRAFFIC,
                           "The payload of the messages received."},
    [SL_MESSAGES_OFFERED] = {"messages_offered", SL_COUNTS_OCCURRENCES, SL_TOPIC_TRAFFIC,
                             "Sends that waited for the receiver's answer: long, synchronous, or "
                             "short of payload credit."},
    [SL_PACKETS_RECEIVED] = {"packets_received", SL_COUNTS_OCCURRENCES, SL_TOPIC_TRAFFIC,
                             "Those of the messages received that are not for a receive, but are "
                             "pieces of streams or of one-sided operations."},
    [SL_COLLECTIVE_BYTES] = {"collective_bytes", SL_SUMS_BYTES, SL_TOPIC_TRAFFIC,
                             "Data that collectives have sent, by messages or through shared "
                             "memory."},
    [SL_ONE_SIDED_BYTES] = {"one_sided_bytes", SL_SUMS_BYTES, SL_TOPIC_TRAFFIC,
                            "Data that this rank's one-sided calls have sent or fetched."},
    [SL_DATAGRAMS_RESENT] = {"datagrams_resent", SL_COUNTS_OCCURRENCES, SL_TOPIC_TRAFFIC,
                             "UDP packets that were taken for lost, and sent again."},
    [SL_BYTES_MULTICAST] = {"bytes_multicast", SL_SUMS_BYTES, SL_TOPIC_TRAFFIC,
                            "Data that has left this rank by IP multicast."},
    [SL_POSTED_RECEIVES] = {"posted_receives", SL_LEVEL, SL_TOPIC_MATCHING,
                            "Receives that no message has matched yet."},
    [SL_POSTED_RECEIVES_PEAK] = {"posted_receives_peak", SL_PEAK, SL_TOPIC_MATCHING,
                                 "The highest value of posted_receives."},
    [SL_UNEXPECTED_ARRIVALS] = {"unexpected_arrivals", SL_COUNTS_OCCURRENCES, SL_TOPIC_MATCHING,
                                "Messages that have come before any receive for them."},
    [SL_UNEXPECTED_MESSAGES] = {"unexpected_messages", SL_LEVEL, SL_TOPIC_MATCHING,
                                "Messages that no receive has matched yet."},
    [SL_UNEXPECTED_MESSAGES_PEAK] = {"unexpected_messages_peak", SL_PEAK, SL_TOPIC_MATCHING,
                                     "The highest value of unexpected_messages."},
    [SL_UNEXPECTED_BYTES] = {"unexpected_bytes", SL_LEVEL, SL_TOPIC_MATCHING,
                             "Payload that this rank holds for messages not yet received."},
    [SL_UNEXPECTED_BYTES_PEAK] = {"unexpected_bytes_peak", SL_PEAK, SL_TOPIC_MATCHING,
                                  "The highest value of unexpected_bytes."},
    [SL_BUDGET_BYTES] = {"budget_bytes", SL_LEVEL, SL_TOPIC_CREDITS,
                         "Payload that this rank may lend: SLUICE_BUDGET, and what stalls have "
                         "added to it."},
    [SL_BUDGET_BYTES_PEAK] = {"budget_bytes_peak", SL_PEAK, SL_TOPIC_CREDITS,
                              "The highest value of budget_bytes."},
    [SL_SENDS_DELAYED] = {"sends_delayed", SL_COUNTS_OCCURRENCES, SL_TOPIC_CREDITS,
                          "Sends that have queued at this rank for want of an envelope."},
    [SL_BODIES_PULLED] = {"bodies_pulled", SL_COUNTS_OCCURRENCES, SL_TOPIC_CREDITS,
                          "Bodies that this rank has buffered, while stalled, to let their "
                          "senders go on."},
    [SL_SLEEPS] = {"sleeps", SL_COUNTS_OCCURRENCES, SL_TOPIC_WAITING,
                   "Times that a waiting thread of the program has gone to sleep."},
    [SL_SLEEP_NS] = {"sleep_ns", SL_SUMS_NANOSECONDS, SL_TOPIC_WAITING,
                     "The length of the sleeps that have ended, in nanoseconds."},
    [SL_AGENT_CPU_NS] = {"agent_cpu_ns", SL_SUMS_NANOSECONDS, SL_TOPIC_WAITING,
                         "The CPU time of the agent, in nanoseconds."},
    [SL_BYTES_COPIED_FOR_PEERS] = {"bytes_copied_for_peers", SL_SUMS_BYTES, SL_TOPIC_WAITING,
                                   "Payload that this rank, while it waited, has copied by itself "
                                   "from or to a busy rank of its host."},
};

uint64_t (*sl_gauges[SL_COUNTER_COUNT])(void);

static uint64_t taken_peaks[SL_COUNTER_COUNT];

uint64_t sl_counter_read(enum sl_counter counter)
{
    if (sl_gauges[counter])
        return sl_gauges[counter]();
    return SL_MAX(sl_counters[counter], taken_peaks[counter]);
}

uint64_t sl_peak_take(enum sl_counter peak)
{
    uint64_t recent = sl_counters[peak];
    taken_peaks[peak] = sl_counter_read(peak);
    sl_counters[peak] = sl_counter_read(peak - 1);
    return recent;
}
