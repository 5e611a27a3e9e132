/* The launcher's side of PMI-1: a job's key-value store and its barrier. No I/O. */
#ifndef SL_LAUNCH_PMI_SERVER_H
#define SL_LAUNCH_PMI_SERVER_H
#include "launch/outcome.h"
#include "launch/plan.h"

/* Set the first group of members, and zero the rest. */
struct sl_pmi_server {
    const struct sl_plan *plan;
    struct sl_job_outcome *outcome; /* Told of each init, finalize, abort and bad request. */
    int job_id;                     /* Unlike that of any other job on the host. */
    void (*send)(void *context, int rank, const char *line, size_t length);
    void (*announce_vote)(void *context, bool yes);
    void *context;

    void *store;
    bool has_mapping;
    bool *in_barrier;
    int barrier_count;     /* Lost ranks are in every barrier. */
    bool is_vote, has_yes; /* A vote is a barrier in which nobody blocks. */
};

/* Serves one line, given without its newline. Any bytes are safe. */
void sl_pmi_serve(struct sl_pmi_server *server, int rank, const char *bytes, size_t length);

/* The others no longer wait for this rank. */
void sl_pmi_on_loss(struct sl_pmi_server *server, int rank);

void sl_pmi_server_release(struct sl_pmi_server *server);

#endif
