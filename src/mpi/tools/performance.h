/* Performance variables: the rows of the table of counters, each one MPI_UNSIGNED_LONG_LONG.
 *
 * The library always counts. A handle is a view of a counter, so no session disturbs another. A
 * level is continuous and read-only; any other variable is stopped until it is started. */
#ifndef SL_MPI_TOOLS_PERFORMANCE_H
#define SL_MPI_TOOLS_PERFORMANCE_H
#include "base/counters.h"
#include "mpi/tools/enumeration.h"

struct sl_pvar_session {
    struct sl_object object;
    struct sl_pvar_handle *handles;
};

struct sl_pvar_handle {
    struct sl_object object;
    struct sl_pvar_session *session;
    struct sl_pvar_handle *next; /* In the session. */
    enum sl_counter counter;
    bool is_started;
    uint64_t value; /* As of the latest look. */
    uint64_t seen;  /* A total's own value then. */
};

extern struct sl_table sl_pvar_sessions, sl_pvar_handles;

void sl_pvars_end(void);

sl_status sl_t_pvar_get_num(int *count);

/* `kind` may be any number. */
sl_status sl_t_pvar_get_index(const char *name, int kind, int *index);
sl_status sl_t_pvar_get_info(int index, const char **name, enum sl_verbosity *verbosity,
                             enum sl_counter_kind *kind, struct sl_datatype **type,
                             struct sl_enumeration **enumeration, const char **description,
                             int *is_readonly, int *is_continuous, int *is_atomic);

sl_status sl_t_pvar_session_create(struct sl_pvar_session **session);
sl_status sl_t_pvar_session_free(struct sl_pvar_session **session);
sl_status sl_t_pvar_handle_alloc(struct sl_pvar_session *session, int index,
                                 struct sl_pvar_handle **handle, int *count);

/* From here on, the binding has checked that the handle is the session's. */
sl_status sl_t_pvar_handle_free(struct sl_pvar_session *session, struct sl_pvar_handle **handle);

/* NULL stands for all the session's handles to which the call applies. */
sl_status sl_t_pvar_start(struct sl_pvar_session *session, struct sl_pvar_handle *handle);
sl_status sl_t_pvar_stop(struct sl_pvar_session *session, struct sl_pvar_handle *handle);
sl_status sl_t_pvar_reset(struct sl_pvar_session *session, struct sl_pvar_handle *handle);

/* These take no session. */
sl_status sl_t_pvar_read(struct sl_pvar_handle *handle, void *buffer);
sl_status sl_t_pvar_write(struct sl_pvar_handle *handle, const void *buffer);
sl_status sl_t_pvar_readreset(struct sl_pvar_handle *handle, void *buffer);

#endif
