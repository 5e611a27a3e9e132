/* Makes a software provider as demanding as a card's. It then wants every buffer registered and
 * every region bound and enabled, refuses some registrations and some sends, limits the length of
 * a read, and gives completions in reverse. A broken rule ends the process. */
#ifndef TESTS_TRANSPORT_FABRIC_STRICT_H
#define TESTS_TRANSPORT_FABRIC_STRICT_H

/* Before the transport starts. */
void strict_begin(void);

/* After it has stopped: checks that no region is left, and that each hardship came about. */
void strict_end(void);

#endif
