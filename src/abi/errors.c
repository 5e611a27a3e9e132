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

int abi_new_error_code(const char *call, sl_status failure)
{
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

int abi_raise(const char *call, sl_status failure, MPI_Comm comm)
{
    char message[SL_ERROR_STRING_BYTES];
    sl_error_compose(failure, call, message);

    sl_engine_enter();
    /* The standard promises this very number, and programs compare with it. */
    int code = failure == SL_ERR_IN_STATUS ? MPI_ERR_IN_STATUS : abi_new_error_code(call, failure);
    sl_raise(abi_find(&abi_comm_kind, ABI_BITS(comm)), code, message);
    sl_engine_leave();
    return code;
}
