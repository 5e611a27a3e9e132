/* The agent's thread: its birth and end, its CPUs, and how it sleeps. agent.c decides when. */
#ifndef SL_STREAM_AGENT_THREAD_H
#define SL_STREAM_AGENT_THREAD_H
#include "stream/agent.h"

#include <stdint.h>

/* Fails if the layout's place cannot be had. */
sl_status sl_agent_thread_prepare(void);

/* Returns false if there can be no thread. */
bool sl_agent_thread_start(void (*run)(void));

/* Waits for `run` to return. Other threads may own the engine within. */
void sl_agent_thread_join(void);

/* Doors change only while there is no thread. */
void sl_agent_thread_add_door(int fd);
void sl_agent_thread_close_doors(void);

/* Ends sl_agent_thread_watch_doors. */
void sl_agent_thread_knock(void);

/* The rest is for the thread itself. */

/* Moves to its CPUs, unless it is there. */
void sl_agent_thread_take_seat(void);

bool sl_agent_thread_has_doors(void);

/* Sleeps until a knock, or until a peer is at a door: then it returns true. */
bool sl_agent_thread_watch_doors(void);

#endif
