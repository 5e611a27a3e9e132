/* Sessions, and the process sets that they offer: mpi://WORLD and mpi://SELF. */
#ifndef SL_MPI_COMM_SESSION_H
#define SL_MPI_COMM_SESSION_H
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

/* The object alone, with no hints yet: mpi/runtime/session.h has MPI's calls. */
struct sl_session *sl_session_new(struct sl_errhandler *handler);
void sl_session_destroy(struct sl_session *session);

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
