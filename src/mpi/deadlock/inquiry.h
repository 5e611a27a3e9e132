/* Holding an inquiry, as deadlock.h describes. A rank holds one at a time. */
#ifndef SL_MPI_DEADLOCK_INQUIRY_H
#define SL_MPI_DEADLOCK_INQUIRY_H
#include "mpi/deadlock/mail.h"

/* Begins one about this rank, in place of any other. With `may_report`, it needs no petition. */
void sl_inquiry_begin(enum sl_purpose purpose, bool may_report);

/* Begins a roll call, which is one about the whole job, unless one is under way. */
void sl_inquiry_grant(const struct sl_letterhead *petition);

bool sl_inquiry_is_roll_call(void);

/* Takes the letter. */
void sl_inquiry_hear(struct sl_letter *answer);

/* Stops waiting for ranks that are silent. Returns when it is due again, or 0 if none is held. */
int64_t sl_inquiry_keep_time(int64_t now_ns);

/* Ends the one about this rank, if there is one. */
void sl_inquiry_abandon_own(void);

void sl_inquiry_stop(void);

/* What has come of the inquiries about this rank, since the caller last cleared it. */
enum sl_finding { SL_FOUND_NOTHING, SL_FOUND_RELIEF, SL_FOUND_DEADLOCK };
extern enum sl_finding sl_inquiry_finding;

#endif
