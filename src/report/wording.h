/* Figures and lists of ranks in words, the same in any locale. Each gives a short text by value, so
 * that `.text` can be an argument of printf. */
#ifndef SL_REPORT_WORDING_H
#define SL_REPORT_WORDING_H
#include <stdint.h>

struct sl_words {
    char text[96];
};

/* "512 B", "1.5 GiB", "140 GiB" */
struct sl_words sl_size_words(double bytes);

/* "40 ms", "2.5 s", "3.2 h" */
struct sl_words sl_time_words(int64_t ns);

/* "62%" */
struct sl_words sl_share_words(double share);

/* "rank 3", "ranks 1-7 and 9", "ranks 0, 2, 4, 6 and 60 more". They rise, and are at least one. */
struct sl_words sl_rank_words(const int *ranks, int count);

#endif
