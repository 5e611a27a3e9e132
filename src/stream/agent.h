/* The agent: a thread that runs the engine when the program has left operations unfinished and has
 * stopped running the engine itself.
 *
 * It starts with the first such operation, loan of credit or door. Three things bring it in:
 *   - a summons from a rank of the host that is kept waiting (summons.h);
 *   - a prompt from the call that leaves the work, for as long as prompts pay (prompt.h);
 *   - failing those, its own glance at a counter every few milliseconds.
 * With nothing unfinished it sleeps for good. The caller owns the engine. */
#ifndef SL_STREAM_AGENT_H
#define SL_STREAM_AGENT_H
#include "stream/offload.h"
#include "transport/presence.h"

/* Once the transport runs. Fails if the layout cannot hold. */
sl_status sl_agent_prepare(void);

/* A stopped agent does not start again until it is prepared again. */
void sl_agent_stop(void);

/* Takes what sl_transport_open_door or _open_up gave, and answers any such door from now on.
 * Other threads may own the engine within. */
void sl_agent_mind_door(int fd);

/* Bracket something that should go on while the program computes. */
void sl_agent_add_work(void);
void sl_agent_remove_work(void);

/* Adds an operation of about this size, which may be worth a prompt. */
void sl_agent_add_operation(size_t bytes);

/* Bracket a time in which peers may need this rank without its program's knowing. */
void sl_agent_add_duty(void);
void sl_agent_remove_duty(void);

/* Short messages can wait in the transport, and waking the agent for each would cost more than it
 * does. So receives for them are no work, and the agent only knows that there may be some: it asks
 * `sl_agent_has_receives`, and calls `sl_agent_on_no_receives` when it has ceased to know. */
void sl_agent_mind_receives(void);
extern bool (*sl_agent_has_receives)(void);
extern void (*sl_agent_on_no_receives)(void);

/* This rank has borrowed credit, which a lender may recall at any time from now on. */
void sl_agent_mind_credit(void);

/* As sl_transport_on_holding. The agent glances more often while the transport holds bytes. */
bool sl_agent_mind_held_bytes(bool is_holding);

/* The program may go away again, after a sleep in which the agent had no reason to watch. */
void sl_agent_remind(void);

enum sl_agent_call { SL_CALL_ROUSED = 1, SL_CALL_PROMPTED = 2, SL_CALL_SUMMONED = 4 };

/* Wakes this rank's agent or a peer's. */
void sl_agent_call(struct sl_presence *presence, enum sl_agent_call reason);

/* True in the agent's own thread. */
bool sl_agent_is_caller(void);

/* True if the agent runs at no rank's expense. For the agent's own thread. */
bool sl_agent_has_spare_cpu(void);

#endif
