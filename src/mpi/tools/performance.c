#include "mpi/tools/performance.h"

#include "mpi/datatype/datatype.h"

#include <string.h>

struct sl_table sl_pvar_sessions =
    SL_TABLE("sessions of performance variables", struct sl_pvar_session, NULL, 0);
struct sl_table sl_pvar_handles =
    SL_TABLE("handles of performance variables", struct sl_pvar_handle, NULL, 0);

static enum sl_counter_kind kind_of(const struct sl_pvar_handle *handle)
{
    return sl_counter_table[handle->counter].kind;
}

/* The library keeps one running peak, so whoever takes it passes it to every started handle. */
static void share_peak(enum sl_counter peak)
{
    uint64_t recent = sl_peak_take(peak);
    for (struct sl_pvar_handle *each = NULL; (each = sl_table_next(&sl_pvar_handles, each));)
        if (each->counter == peak && each->is_started)
            each->value = SL_MAX(each->value, recent);
}

static void bring_up_to_date(struct sl_pvar_handle *handle)
{
    uint64_t now = sl_counter_read(handle->counter);
    if (kind_of(handle) == SL_PEAK)
        share_peak(handle->counter);
    else if (kind_of(handle) == SL_LEVEL)
        handle->value = now;
    else if (handle->is_started)
        handle->value += now - handle->seen;
    handle->seen = now;
}

static void start(struct sl_pvar_handle *handle)
{
    handle->is_started = true;
}

static void stop(struct sl_pvar_handle *handle)
{
    handle->is_started = false;
}

static void reset(struct sl_pvar_handle *handle)
{
    handle->value = kind_of(handle) == SL_PEAK ? sl_counter_read(handle->counter - 1) : 0;
}

/* Does it to one handle, or with NULL to all that are not levels. */
static sl_status apply(void (*change)(struct sl_pvar_handle *), struct sl_pvar_session *session,
                       struct sl_pvar_handle *handle, sl_status refusal)
{
    if (!handle) {
        for (handle = session->handles; handle; handle = handle->next)
            apply(change, session, handle, refusal);
        return SL_OK;
    }
    if (kind_of(handle) == SL_LEVEL)
        return refusal;
    bring_up_to_date(handle);
    change(handle);
    return SL_OK;
}

void sl_pvars_end(void)
{
    for (struct sl_pvar_session *each = NULL; (each = sl_table_next(&sl_pvar_sessions, each));)
        sl_t_pvar_session_free(&(struct sl_pvar_session *){each});
}

sl_status sl_t_pvar_get_num(int *count)
{
    *count = SL_COUNTER_COUNT;
    return SL_OK;
}

sl_status sl_t_pvar_get_index(const char *name, int kind, int *index)
{
    int found;
    if (sl_tools_find_name(name, sl_counter_table, sizeof *sl_counter_table, SL_COUNTER_COUNT,
                           &found) != SL_OK ||
        (int)sl_counter_table[found].kind != kind)
        return SL_TOOL_INVALID_NAME;
    *index = found;
    return SL_OK;
}

sl_status sl_t_pvar_get_info(int index, const char **name, enum sl_verbosity *verbosity,
                             enum sl_counter_kind *kind, struct sl_datatype **type,
                             struct sl_enumeration **enumeration, const char **description,
                             int *is_readonly, int *is_continuous, int *is_atomic)
{
    sl_status status = sl_tools_require_index(index, SL_COUNTER_COUNT);
    if (status != SL_OK)
        return status;
    const struct sl_counter_row *row = &sl_counter_table[index];
    *name = row->name;
    *verbosity = SL_FOR_USERS;
    *kind = row->kind;
    *type = &sl_predefined_datatypes[SL_TYPE_UNSIGNED_LONG_LONG];
    *enumeration = NULL;
    *description = row->help;
    *is_readonly = *is_continuous = row->kind == SL_LEVEL;
    *is_atomic = row->kind != SL_LEVEL;
    return SL_OK;
}

sl_status sl_t_pvar_session_create(struct sl_pvar_session **session)
{
    *session = sl_table_new(&sl_pvar_sessions);
    (*session)->handles = NULL;
    return SL_OK;
}

sl_status sl_t_pvar_session_free(struct sl_pvar_session **session)
{
    while ((*session)->handles)
        sl_t_pvar_handle_free(*session, &(struct sl_pvar_handle *){(*session)->handles});
    sl_table_delete(&sl_pvar_sessions, *session);
    *session = NULL;
    return SL_OK;
}

sl_status sl_t_pvar_handle_alloc(struct sl_pvar_session *session, int index,
                                 struct sl_pvar_handle **handle, int *count)
{
    sl_status status = sl_tools_require_index(index, SL_COUNTER_COUNT);
    if (status != SL_OK)
        return status;
    struct sl_pvar_handle *made = sl_table_new(&sl_pvar_handles);
    *made = (struct sl_pvar_handle){.object = made->object,
                                    .session = session,
                                    .next = session->handles,
                                    .counter = (enum sl_counter)index};
    reset(made);
    *handle = session->handles = made;
    *count = 1;
    return SL_OK;
}

sl_status sl_t_pvar_handle_free(struct sl_pvar_session *session, struct sl_pvar_handle **handle)
{
    struct sl_pvar_handle **link = &session->handles;
    while (*link != *handle)
        link = &(*link)->next;
    *link = (*handle)->next;
    sl_table_delete(&sl_pvar_handles, *handle);
    *handle = NULL;
    return SL_OK;
}

sl_status sl_t_pvar_start(struct sl_pvar_session *session, struct sl_pvar_handle *handle)
{
    return apply(start, session, handle, SL_TOOL_PVAR_NO_STARTSTOP);
}

sl_status sl_t_pvar_stop(struct sl_pvar_session *session, struct sl_pvar_handle *handle)
{
    return apply(stop, session, handle, SL_TOOL_PVAR_NO_STARTSTOP);
}

sl_status sl_t_pvar_reset(struct sl_pvar_session *session, struct sl_pvar_handle *handle)
{
    return apply(reset, session, handle, SL_TOOL_PVAR_NO_WRITE);
}

sl_status sl_t_pvar_read(struct sl_pvar_handle *handle, void *buffer)
{
    bring_up_to_date(handle);
    memcpy(buffer, &handle->value, sizeof handle->value);
    return SL_OK;
}

sl_status sl_t_pvar_write(struct sl_pvar_handle *handle, const void *buffer)
{
    if (kind_of(handle) == SL_LEVEL)
        return SL_TOOL_PVAR_NO_WRITE;
    bring_up_to_date(handle);
    memcpy(&handle->value, buffer, sizeof handle->value);
    return SL_OK;
}

sl_status sl_t_pvar_readreset(struct sl_pvar_handle *handle, void *buffer)
{
    if (kind_of(handle) == SL_LEVEL)
        return SL_TOOL_PVAR_NO_WRITE;
    sl_t_pvar_read(handle, buffer);
    reset(handle);
    return SL_OK;
}
