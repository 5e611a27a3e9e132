/* The agent: a thread that runs the engine when the application has left long operations
 * unfinished and has stopped running the engine itself.
 *
 * It starts with the first such operation, or with a door to watch. While the application attends
 * to its own work, the agent only glances at a counter every few milliseconds; with nothing
 * unfinished, it sleeps for good. The caller owns the engine. */
#ifndef SL_STREAM_AGENT_H
#define SL_STREAM_AGENT_H
#include <stdbool.h>

/* Takes the result of sl_transport_open_door, and answers that door from now on. */
void sl_agent_mind_door(int fd);

/* Likewise, at any later time, for the door of outsiders. Other threads may own the engine within.
 */
void sl_agent_mind_outer_door(int fd);

/* Bracket an operation that should go on while the program computes. */
void sl_agent_add_work(void);
void sl_agent_remove_work(void);

/* As sl_transport_on_holding. The agent glances more often while the transport holds bytes. */
bool sl_agent_mind_held_bytes(bool is_holding);

/* The application may go away again, after a sleep in which the agent had no reason to watch. */
void sl_agent_remind(void);

/* True in the agent's own thread. */
bool sl_agent_is_caller(void);

/* A stopped agent does not start again until it is reset. */
void sl_agent_stop(void);
void sl_agent_reset(void);

#endif
