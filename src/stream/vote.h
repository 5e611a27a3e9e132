/* A barrier over the whole job that spends no credit, so that no flood can hold it up. */
#ifndef SL_STREAM_VOTE_H
#define SL_STREAM_VOTE_H
#include <stdbool.h>

void sl_vote_start(void);

/* Returns when all ranks have called it or failed: true if any of them said yes. */
bool sl_vote(bool yes);

#endif
