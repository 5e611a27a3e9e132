/* Writing out what the program has buffered, though its other threads may be doing I/O. */
#ifndef SL_BASE_FLUSH_H
#define SL_BASE_FLUSH_H

/* As fflush(NULL), but a thread that waits for standard input does not hold it up. */
void sl_flush_streams(void);

/* For a process that is about to call _exit: Fortran's units too. Only standard output and error
 * are awaited for more than a few seconds. A stream that is locked so long costs the older ones
 * too. */
void sl_flush_for_the_last_time(void);

#endif
