/* What a report says of one blocked thread, as plain data. */
#ifndef SL_MPI_DEADLOCK_TESTIMONY_H
#define SL_MPI_DEADLOCK_TESTIMONY_H
#include "base/site.h"
#include "mpi/wait/await.h"

/* A message that the rank holds and has not received, from the least telling kind to the most. */
enum sl_near_miss {
    SL_NO_NEAR_MISS,
    SL_MISS_UNRELATED,
    SL_MISS_BY_SOURCE,
    SL_MISS_BY_COMM,
    SL_MISS_BY_TAG
};

struct sl_testimony {
    int32_t rank;
    int32_t is_fatal; /* The wait's error handler ends the job. */
    uint64_t await_number;
    struct sl_wait_note note;
    struct sl_site site;
    int32_t near_miss; /* enum sl_near_miss */
    int32_t held_peer, held_tag;
};

/* `is_member` marks the deadlocked ranks. */
void sl_testify(const struct sl_await *await, const bool *is_member,
                struct sl_testimony *testimony);

/* Prints the report. The testimonies are in the order of their ranks. */
void sl_report_deadlock(const struct sl_testimony *testimonies, size_t count, bool is_proven);

#endif
