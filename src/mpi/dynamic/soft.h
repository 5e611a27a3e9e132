/* The info key `soft`: the numbers of processes that a spawn may settle for. */
#ifndef SL_MPI_DYNAMIC_SOFT_H
#define SL_MPI_DYNAMIC_SOFT_H
#include <stdbool.h>

/* Gives the largest number up to `most` in a list such as "1,4:16:4", or 0 if it has none above
 * that. Returns false for a malformed list. Any text is safe. */
bool sl_soft_choose(const char *list, int most, int *chosen);

#endif
