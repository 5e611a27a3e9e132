/* A record in plain words. The record may be damaged, beyond what sl_record_read checks. */
#ifndef SL_INSPECT_EXPLAIN_H
#define SL_INSPECT_EXPLAIN_H
#include "inspect/record.h"

enum { SL_NO_RANK = -1 };

/* Tells of the failure and of all ranks, and then gives the details of `rank`; with SL_NO_RANK,
 * those of the one that failed. Writes no control character but line ends. */
void sl_explain(FILE *out, const json_t *record, bool is_live, int rank);

/* One line for each thing that ranks do, with those that do the same folded together. */
void sl_explain_ranks(FILE *out, const json_t *record);

#endif
