#include "abi/errors.h"

#include "abi/handles.h"
#include "stream/owner.h"

enum {
    CLASS_BITS = 7,
    FIRST_TICKET = 8, /* Clear of the standard ABI's classes for MPI_T. */
    TICKET_COUNT = (MPI_ERR_LASTCODE >> CLASS_BITS) + 1 - FIRST_TICKET
};
_Static_assert(TICKET_COUNT >= (int)SL_KEPT_MESSAGES, "two kept messages never share a code");
_Static_assert(MPI_MAX_ERROR_STRING >= SL_ERROR_STRING_BYTES, "a message fits the program's room");

static SL_THREAD_LOCAL struct sl_error_code callback_code;

sl_status abi_callback_status(const char *callback, int code)
{
    if (code == MPI_SUCCESS)
        return SL_OK;
    callback_code = abi_error_code_in(code);
    if (callback_code.class == SL_NO_CLASS)
        callback_code = (struct sl_error_code){.class = SL_ERR_OTHER};
    return sl_fail(callback_code.class, "the %s callback returned %d", callback, code);
}

int abi_new_error_code(const char *call, sl_status failure)
{
    struct sl_error_code given = callback_code;
    callback_code.number = 0;
    if (given.number != 0 && given.class == failure)
        return given.number;

    static int next_ticket;
    int number = abi_constant_out(abi_error_class_constants, failure);
    number |= (FIRST_TICKET + next_ticket) << CLASS_BITS;
    next_ticket = (next_ticket + 1) % TICKET_COUNT;
    sl_error_remember((struct sl_error_code){number, failure}, call);
    return number;
}

struct sl_error_code abi_error_code_in(int number)
{
    int ticket = number >> CLASS_BITS;
    int class = abi_constant_in(abi_error_class_constants, number & ((1 << CLASS_BITS) - 1));
    bool has_ticket = ticket >= FIRST_TICKET && ticket < FIRST_TICKET + TICKET_COUNT;
    bool is_code = ticket == 0 ? class >= SL_OK : has_ticket && class > SL_OK;
    return (struct sl_error_code){number, is_code ? (sl_status) class : SL_NO_CLASS};
}

void abi_blame_comm(uint32_t bits)
{
    struct sl_comm *comm = abi_find(&abi_comm_kind, bits);
    if (comm)
        sl_blame(comm);
}

void abi_blame_errhandler(uint32_t bits)
{
    struct sl_errors errors = {.handler = abi_find(&abi_errhandler_kind, bits)};
    if (errors.handler)
        sl_blame_errors(&errors);
}

void abi_blame_null_file(uint32_t bits SL_UNUSED)
{
    sl_blame_errors(&sl_null_file_errors);
}

int abi_raise(const char *call, sl_status failure, abi_blame *blame, uint32_t bits)
{
    char message[SL_ERROR_STRING_BYTES];
    sl_error_compose(failure, call, message);

    sl_engine_enter();
    /* The standard promises this very number, and programs compare with it. */
    int code = failure == SL_ERR_IN_STATUS ? MPI_ERR_IN_STATUS : abi_new_error_code(call, failure);
    if (blame)
        blame(bits);
    sl_raise(code, message);
    sl_engine_leave();
    return code;
}
