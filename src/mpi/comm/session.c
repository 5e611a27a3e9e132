#include "mpi/comm/session.h"

#include "base/text.h"
#include "mpi/comm/comm.h"
#include "mpi/info/info_calls.h"

struct sl_table sl_sessions = SL_TABLE("sessions", struct sl_session, NULL, 0);

static struct sl_list open_sessions;

/* Each has the members of the predefined communicator with the same index. */
static const char *const process_sets[] = {
    [SL_COMM_WORLD_INDEX] = "mpi://WORLD",
    [SL_COMM_SELF_INDEX] = "mpi://SELF",
    NULL,
};
enum { PROCESS_SET_COUNT = SL_COUNT_OF(process_sets) - 1 };

struct sl_session *sl_session_of(const struct sl_comm *comm)
{
    for (struct sl_link *link = open_sessions.first; link; link = link->next) {
        struct sl_session *session = SL_CONTAINER_OF(link, struct sl_session, link);
        if (session->number == comm->group->session)
            return session;
    }
    return NULL;
}

struct sl_session *sl_session_new(struct sl_errhandler *handler)
{
    static uint64_t last_number = SL_WORLD_MODEL;
    struct sl_session *session = sl_table_new(&sl_sessions);
    *session = (struct sl_session){
        .object = session->object, .number = ++last_number, .hints = sl_info_new()};
    sl_errors_open(&session->errors, SL_SESSION_OBJECT, &session->object, handler);
    sl_list_append(&open_sessions, &session->link);
    return session;
}

void sl_session_destroy(struct sl_session *session)
{
    sl_list_remove(&open_sessions, &session->link);
    sl_errors_close(&session->errors);
    sl_info_release(session->hints);
    sl_table_delete(&sl_sessions, session);
}

sl_status sl_session_get_info(const struct sl_session *session, struct sl_info **info)
{
    *info = sl_info_copy(session->hints);
    return SL_OK;
}

sl_status sl_session_get_num_psets(const struct sl_session *session SL_UNUSED,
                                   const struct sl_info *info SL_UNUSED, int *count)
{
    *count = PROCESS_SET_COUNT;
    return SL_OK;
}

sl_status sl_session_get_nth_pset(const struct sl_session *session SL_UNUSED,
                                  const struct sl_info *info SL_UNUSED, int n, int *bytes,
                                  char *name)
{
    if (n >= PROCESS_SET_COUNT)
        return sl_fail(SL_ERR_ARG, "n is %d, but there are %d process sets", n, PROCESS_SET_COUNT);
    sl_give_text(process_sets[n], name, bytes);
    return SL_OK;
}

/* NULL if there is no such set, which is then described. */
static const struct sl_group *members_of(const char *name)
{
    int index = sl_find_word(name, process_sets);
    if (index >= 0)
        return sl_predefined_comms[index].group;
    sl_fail(SL_ERR_ARG, "pset_name is '%.64s', not mpi://WORLD or mpi://SELF", name);
    return NULL;
}

sl_status sl_session_get_pset_info(const struct sl_session *session SL_UNUSED, const char *name,
                                   struct sl_info **info)
{
    const struct sl_group *members = members_of(name);
    if (!members)
        return SL_ERR_ARG;
    *info = sl_info_new();
    sl_info_put_number(*info, "mpi_size", members->size);
    return SL_OK;
}

sl_status sl_group_from_session_pset(const struct sl_session *session, const char *name,
                                     struct sl_group **group)
{
    const struct sl_group *members = members_of(name);
    if (!members)
        return SL_ERR_ARG;
    *group = sl_group_of_span(members->first_peer, members->size, members->rank);
    (*group)->session = session->number;
    return SL_OK;
}
