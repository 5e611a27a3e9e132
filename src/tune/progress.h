/* The progress bar, which rank 0 draws on standard error. */
#ifndef SL_TUNE_PROGRESS_H
#define SL_TUNE_PROGRESS_H
#include <stdbool.h>

/* On a terminal the bar is redrawn in place. Elsewhere it gets a line for each tenth. */
void sl_progress_start(int step_count, bool is_on_terminal);

/* Counts a step as done, and says what it was. */
void sl_progress_step(const char *what);

#endif
