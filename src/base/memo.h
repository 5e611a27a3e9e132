/* Values by address, so that a walk over parts that are shared does each part once. */
#ifndef SL_BASE_MEMO_H
#define SL_BASE_MEMO_H
#include <stddef.h>

/* It starts zeroed. */
struct sl_memo {
    void *tree;
    struct sl_memo_entry *newest;
};

/* The value for this address, which starts zeroed and stays put. */
void *sl_memo_value(struct sl_memo *memo, const void *address, size_t bytes);

/* `release`, unless it is NULL, sees each value first. */
void sl_memo_clear(struct sl_memo *memo, void (*release)(void *value));

#endif
