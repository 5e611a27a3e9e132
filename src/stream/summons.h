/* Summoning the agent of a rank on this host, whose program is away while ours waits for it. The
 * waiting rank has nothing better to do, so the busy one pays nothing for being watched.
 *
 * An agent finds most work anyway, if later; but for a short receive it comes only when summoned.
 * The caller owns the engine. */
#ifndef SL_STREAM_SUMMONS_H
#define SL_STREAM_SUMMONS_H
#include <stdbool.h>

/* Bracket a time in which this rank needs the peer's engine to run. Brackets nest. */
void sl_summons_expect(int peer);
void sl_summons_forget(int peer);

/* Closes all brackets, for a peer that has failed. */
void sl_summons_give_up(int peer);

/* Called now and then while nothing moves: summons for those who have stayed away for a while, or
 * for those who have since the last call if this rank is about to sleep. */
void sl_summons_review(bool is_last);

void sl_summons_start(void);
void sl_summons_stop(void);

#endif
