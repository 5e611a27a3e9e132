/* The front's desk: where tools ask for the ranks' logbooks, and where the front gathers those of
 * a job that has failed.
 *
 * A tool connects to an abstract Unix socket and sends one SL_ASK or SL_ASK_ALL. It gets what the
 * agents answer, and then the socket closes. Each end checks the other's user. */
#ifndef SL_LAUNCH_DESK_H
#define SL_LAUNCH_DESK_H
#include "launch/link.h"
#include "launch/outcome.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

/* The socket's name goes on with the user's id, a '-', and the front's process id. */
#define SL_DESK_PREFIX "sluice-job-"

enum { SL_DESK_VISITORS = 8, SL_DESK_WATCHES = 1 + SL_DESK_VISITORS };

/* Set the first group of members, and zero the rest. */
struct sl_desk {
    int rank_count;
    struct sl_listener agents; /* Passes a question on to all of them. */

    int door; /* Or -1. */
    int question_count;
    struct sl_desk_visitor {
        struct sl_launch_link link;
        int question; /* Its number, or zero until it has been asked. */
        int answer_count;
    } visitors[SL_DESK_VISITORS], failure;
    int next_seat;
};

socklen_t sl_desk_address(pid_t front, struct sockaddr_un *address);

/* If the name is taken, the job goes on without. */
void sl_desk_open(struct sl_desk *desk);

void sl_desk_watch(struct sl_desk *desk, struct pollfd watched[SL_DESK_WATCHES]);
void sl_desk_serve(struct sl_desk *desk, const struct pollfd watched[SL_DESK_WATCHES]);

/* Takes an SL_LOGBOOK from an agent. */
void sl_desk_take(struct sl_desk *desk, const struct sl_link_message *message);

/* The job is about to be ended. If it has failed, gathers the logbooks as they are now. */
void sl_desk_note_ending(struct sl_desk *desk, const struct sl_job_outcome *outcome);

/* Sends the visitors away, and has the record written if logbooks were gathered. */
void sl_desk_close(struct sl_desk *desk, const struct sl_job_outcome *outcome);

#endif
