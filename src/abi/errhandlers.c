#include "abi/errhandlers.h"

static void invoke_for_comm(abi_function *function, const struct sl_object *comm, int *code)
{
    MPI_Comm handle = ABI_HANDLE(MPI_Comm, abi_handle_out(&abi_comm_kind, comm));
    ((MPI_Comm_errhandler_function *)function)(&handle, code);
}

static void invoke_for_file(abi_function *function, const struct sl_object *file, int *code)
{
    MPI_File handle = file ? ABI_HANDLE(MPI_File, ABI_FILE_BASE + file->index) : MPI_FILE_NULL;
    ((MPI_File_errhandler_function *)function)(&handle, code);
}

static void invoke_for_session(abi_function *function, const struct sl_object *session, int *code)
{
    MPI_Session handle =
        session ? ABI_HANDLE(MPI_Session, ABI_SESSION_BASE + session->index) : MPI_SESSION_NULL;
    ((MPI_Session_errhandler_function *)function)(&handle, code);
}

static void invoke_for_win(abi_function *function, const struct sl_object *win, int *code)
{
    MPI_Win handle = win ? ABI_HANDLE(MPI_Win, ABI_WIN_BASE + win->index) : MPI_WIN_NULL;
    ((MPI_Win_errhandler_function *)function)(&handle, code);
}

struct sl_error_callback abi_error_callback(enum sl_object_kind kind, abi_function *function)
{
    static void (*const invokers[])(abi_function *, const struct sl_object *, int *) = {
        [SL_COMM_OBJECT] = invoke_for_comm,
        [SL_FILE_OBJECT] = invoke_for_file,
        [SL_SESSION_OBJECT] = invoke_for_session,
        [SL_WIN_OBJECT] = invoke_for_win,
    };
    return (struct sl_error_callback){invokers[kind], function, kind};
}
