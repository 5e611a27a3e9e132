/* The arguments of MPI_T's calls. Most of their outputs are optional. */
#ifndef SL_ABI_TOOLS_H
#define SL_ABI_TOOLS_H
#include "abi/callbacks.h"
#include "mpi/tools/control.h"
#include "mpi/tools/performance.h"
#include "mpi/tools/registration.h"

extern const struct abi_kind abi_enumeration_kind, abi_cvar_handle_kind, abi_pvar_session_kind,
    abi_pvar_handle_kind, abi_registration_kind, abi_event_instance_kind;

extern const struct abi_constant abi_pvar_class_constants[], abi_scope_constants[],
    abi_verbosity_constants[];

/* What a failed call returns. No error handler runs, and a bad argument is MPI_T_ERR_INVALID. */
int abi_tool_error(sl_status failure);

sl_status abi_require_tool_object(const struct abi_kind *kind, const void *object);

/* The object that a handle names, or NULL. */
void *abi_tool_object(const struct abi_kind *kind, const void *handle);

/* A handle must be the session's. If `may_be_all`, MPI_T_PVAR_ALL_HANDLES gives NULL. */
sl_status abi_pvar_handle_in(MPI_T_pvar_handle handle, const struct sl_pvar_session *session,
                             bool may_be_all, struct sl_pvar_handle **ours);

sl_status abi_callback_safety_in(const char *name, MPI_T_cb_safety safety, enum sl_safety *ours);

/* Writes as much as `*length` has room for, and sets that to the room that the whole needs. */
void abi_tool_text_out(const char *text, char *buffer, int *length);

/* The same for the description of an event's elements. */
void abi_event_layout_out(int count, MPI_Datatype types[], MPI_Aint displacements[], int *length);

/* A new info with no keys. */
MPI_Info abi_no_hints(void);

struct sl_tool_callback abi_event_callback(MPI_T_event_cb_function *function);
struct sl_tool_callback abi_event_free_callback(MPI_T_event_free_cb_function *function);
struct sl_tool_callback abi_event_dropped_callback(MPI_T_event_dropped_cb_function *function);

#endif
