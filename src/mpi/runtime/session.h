/* Sessions, and the process sets that they offer: mpi://WORLD and mpi://SELF. */
#ifndef SL_MPI_RUNTIME_SESSION_H
#define SL_MPI_RUNTIME_SESSION_H
#include "base/list.h"
#include "mpi/error/errhandler.h"

struct sl_session {
    struct sl_object object;
    uint64_t number; /* Never used twice. The groups that derive from the session carry it. */
    struct sl_link link;
    struct sl_errors errors;
    struct sl_info *hints;        /* Those in force. */
    struct sl_attached *attached; /* The buffer for buffered sends, or NULL. */
};

extern struct sl_table sl_sessions;

/* The open session that a communicator derives from, or NULL. */
struct sl_session *sl_session_of(const struct sl_comm *comm);

/* Grants the "thread_level" that `info` asks for, and MPI_THREAD_MULTIPLE if it asks for none. */
sl_status sl_session_init(const struct sl_info *info, struct sl_errhandler *handler,
                          struct sl_session **session);

/* Stores NULL. */
sl_status sl_session_finalize(struct sl_session **place);

sl_status sl_session_get_info(const struct sl_session *session, struct sl_info **info);

/* A process set's name may come in any letter case. */
sl_status sl_session_get_num_psets(const struct sl_session *session, const struct sl_info *info,
                                   int *count);
sl_status sl_session_get_nth_pset(const struct sl_session *session, const struct sl_info *info,
                                  int n, int *bytes, char *name);
sl_status sl_session_get_pset_info(const struct sl_session *session, const char *name,
                                   struct sl_info **info);
sl_status sl_group_from_session_pset(const struct sl_session *session, const char *name,
                                     struct sl_group **group);

#endif
