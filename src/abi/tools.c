#include "abi/tools.h"

#include <stdio.h>
#include <string.h>

/* The handles have bases of their own, so that one kind is not taken for another. */
const struct abi_kind abi_enumeration_kind = {
    .table = &sl_enumerations, .base = 0x04000000, .class = SL_TOOL_INVALID_HANDLE};
const struct abi_kind abi_cvar_handle_kind = {
    .table = &sl_cvar_handles, .base = 0x08000000, .class = SL_TOOL_INVALID_HANDLE};
const struct abi_kind abi_pvar_session_kind = {
    .table = &sl_pvar_sessions, .base = 0x0c000000, .class = SL_TOOL_INVALID_SESSION};
const struct abi_kind abi_pvar_handle_kind = {
    .table = &sl_pvar_handles, .base = 0x10000000, .class = SL_TOOL_INVALID_HANDLE};
const struct abi_kind abi_registration_kind = {
    .table = &sl_registrations, .base = 0x14000000, .class = SL_TOOL_INVALID_HANDLE};
const struct abi_kind abi_event_instance_kind = {
    .table = &sl_event_instances, .base = 0x18000000, .class = SL_TOOL_INVALID_HANDLE};

static const struct abi_constant safeties[] = ABI_FAMILY(ABI_EACH_CALLBACK_SAFETY);
const struct abi_constant abi_pvar_class_constants[] = ABI_FAMILY(ABI_EACH_PVAR_CLASS);
const struct abi_constant abi_scope_constants[] = ABI_FAMILY(ABI_EACH_SCOPE);
const struct abi_constant abi_verbosity_constants[] = ABI_FAMILY(ABI_EACH_VERBOSITY);
static const struct abi_constant tool_errors[] = ABI_FAMILY(ABI_EACH_TOOL_ERROR_CLASS);

int abi_tool_error(sl_status failure)
{
    return failure < SL_STATUS_COUNT ? MPI_T_ERR_INVALID : abi_constant_out(tool_errors, failure);
}

sl_status abi_require_tool_object(const struct abi_kind *kind, const void *object)
{
    return object ? SL_OK : kind->class;
}

void *abi_tool_object(const struct abi_kind *kind, const void *handle)
{
    return (uintptr_t)handle == ABI_BITS(handle) ? abi_find(kind, ABI_BITS(handle)) : NULL;
}

sl_status abi_pvar_handle_in(MPI_T_pvar_handle handle, const struct sl_pvar_session *session,
                             bool may_be_all, struct sl_pvar_handle **ours)
{
    *ours = abi_tool_object(&abi_pvar_handle_kind, handle);
    bool is_valid =
        *ours ? (*ours)->session == session : may_be_all && handle == MPI_T_PVAR_ALL_HANDLES;
    return is_valid ? SL_OK : SL_TOOL_INVALID_HANDLE;
}

sl_status abi_callback_safety_in(const char *name, MPI_T_cb_safety safety, enum sl_safety *ours)
{
    int found = abi_constant_in(safeties, (int)safety);
    if (found == ABI_NO_CONSTANT)
        return ABI_REFUSE(SL_ERR_ARG, "%s is %d, which is no level of safety", name, (int)safety);
    *ours = (enum sl_safety)found;
    return SL_OK;
}

void abi_tool_text_out(const char *text, char *buffer, int *length)
{
    if (!length)
        return;
    if (buffer && *length > 0)
        snprintf(buffer, (size_t)*length, "%s", text);
    *length = (int)strlen(text) + 1;
}

void abi_event_layout_out(int count, MPI_Datatype types[], MPI_Aint displacements[], int *length)
{
    if (!length)
        return;
    for (int i = 0; i < SL_MIN(count, *length); i++) {
        if (types)
            types[i] = MPI_COUNT;
        if (displacements)
            displacements[i] = i * (MPI_Aint)sizeof(MPI_Count);
    }
    *length = count;
}

MPI_Info abi_no_hints(void)
{
    return ABI_HANDLE(MPI_Info, abi_handle_out(&abi_info_kind, sl_info_new()));
}

static MPI_T_event_registration registration_of(const struct sl_tool_notice *notice)
{
    return ABI_HANDLE(MPI_T_event_registration,
                      abi_handle_out(&abi_registration_kind, notice->registration));
}

static MPI_T_cb_safety safety_of(const struct sl_tool_notice *notice)
{
    return (MPI_T_cb_safety)abi_constant_out(safeties, notice->safety);
}

static void invoke_for_event(abi_function *function, const struct sl_tool_notice *notice)
{
    uint32_t instance = abi_handle_out(&abi_event_instance_kind, notice->instance);
    ((MPI_T_event_cb_function *)function)(ABI_HANDLE(MPI_T_event_instance, instance),
                                          registration_of(notice), safety_of(notice),
                                          notice->user_data);
}

static void invoke_for_free(abi_function *function, const struct sl_tool_notice *notice)
{
    ((MPI_T_event_free_cb_function *)function)(registration_of(notice), safety_of(notice),
                                               notice->user_data);
}

static void invoke_for_drops(abi_function *function, const struct sl_tool_notice *notice)
{
    ((MPI_T_event_dropped_cb_function *)function)(notice->dropped, registration_of(notice),
                                                  SL_ENGINE_SOURCE, safety_of(notice),
                                                  notice->user_data);
}

struct sl_tool_callback abi_event_callback(MPI_T_event_cb_function *function)
{
    return (struct sl_tool_callback){invoke_for_event, (abi_function *)function};
}

struct sl_tool_callback abi_event_free_callback(MPI_T_event_free_cb_function *function)
{
    return (struct sl_tool_callback){invoke_for_free, (abi_function *)function};
}

struct sl_tool_callback abi_event_dropped_callback(MPI_T_event_dropped_cb_function *function)
{
    return (struct sl_tool_callback){invoke_for_drops, (abi_function *)function};
}
