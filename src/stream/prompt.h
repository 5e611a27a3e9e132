/* Whether to wake the agent as soon as the program leaves an operation to it.
 *
 * That costs microseconds, and pays only if the program then stays away and some CPU is idle.
 * Programs repeat themselves, so the agent reports how each prompt went. */
#ifndef SL_STREAM_PROMPT_H
#define SL_STREAM_PROMPT_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For the engine's owner, which leaves an operation of about this size. */
bool sl_prompt_is_due(size_t bytes);

/* The rest is for the agent. */
void sl_prompt_has_paid(void);
void sl_prompt_was_vain(void);

/* The agent was ready to run for this long after a prompt, before it got a CPU, and meanwhile a
 * summons went unheard. */
void sl_prompt_note_delay(int64_t delay_ns);

/* Called whenever the agent wakes. */
void sl_prompt_review(void);

#endif
