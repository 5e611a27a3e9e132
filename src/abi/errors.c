#include "abi/errors.h"

#include "abi/handles.h"
#include "base/events.h"
#include "mpi/blame/blame.h"
#include "stream/owner.h"

#include <limits.h>

enum {
    CLASS_BITS = 7,
    FIRST_TICKET = 8, /* Clear of the standard ABI's classes for MPI_T. */
    TICKET_COUNT = (MPI_ERR_LASTCODE >> CLASS_BITS) + 1 - FIRST_TICKET
};
_Static_assert(TICKET_COUNT >= (int)SL_KEPT_MESSAGES, "two kept messages never share a code");
_Static_assert(MPI_MAX_ERROR_STRING >= SL_ERROR_STRING_BYTES, "a message fits the program's room");

/* The classes that never reach an error handler. */
static const struct {
    int number;
    const char *meaning;
} other_classes[] = {
    {MPI_T_ERR_CANNOT_INIT, "the tool interface cannot be initialized"},
    {MPI_T_ERR_NOT_ACCESSIBLE, "not accessible to tools"},
    {MPI_T_ERR_NOT_INITIALIZED, "the tool interface is not initialized"},
    {MPI_T_ERR_NOT_SUPPORTED, "not supported by the tool interface"},
    {MPI_T_ERR_MEMORY, "the tool interface is out of memory"},
    {MPI_T_ERR_INVALID, "invalid use of the tool interface"},
    {MPI_T_ERR_INVALID_INDEX, "invalid index in the tool interface"},
    {MPI_T_ERR_INVALID_ITEM, "invalid item of an enumeration"},
    {MPI_T_ERR_INVALID_SESSION, "invalid session of performance variables"},
    {MPI_T_ERR_INVALID_HANDLE, "invalid handle in the tool interface"},
    {MPI_T_ERR_INVALID_NAME, "no variable, event or category has that name"},
    {MPI_T_ERR_OUT_OF_HANDLES, "the tool interface has no more handles"},
    {MPI_T_ERR_OUT_OF_SESSIONS, "the tool interface has no more sessions"},
    {MPI_T_ERR_CVAR_SET_NOT_NOW, "the control variable cannot be set now"},
    {MPI_T_ERR_CVAR_SET_NEVER, "the control variable can never be set"},
    {MPI_T_ERR_PVAR_NO_WRITE, "the performance variable cannot be written or reset"},
    {MPI_T_ERR_PVAR_NO_STARTSTOP, "the performance variable cannot be started or stopped"},
    {MPI_T_ERR_PVAR_NO_ATOMIC, "the performance variable cannot be read and reset at once"},
    {MPI_ERR_LASTCODE, "the last error code"},
};

/* A status from this on carries the code that a user's callback has returned. The layers below pass
 * it on like any other, so a code cannot reach the wrong call or request. */
enum { FIRST_GIVEN = 1 << 10 };

sl_status abi_callback_status(const char *callback, int code)
{
    if (code == MPI_SUCCESS)
        return SL_OK;
    bool fits = code > 0 && code <= INT_MAX - FIRST_GIVEN;
    return sl_fail(fits ? (sl_status)(FIRST_GIVEN + code) : SL_ERR_OTHER,
                   "the %s callback returned %d", callback, code);
}

/* The code that a status carries, or one of SL_NO_CLASS. */
static struct sl_error_code given_code(sl_status status)
{
    return (int)status > FIRST_GIVEN ? abi_error_code_in((int)status - FIRST_GIVEN)
                                     : (struct sl_error_code){.class = SL_NO_CLASS};
}

static sl_status class_of(sl_status status)
{
    sl_status given = given_code(status).class;
    if (given != SL_NO_CLASS)
        return given;
    return (int)status > FIRST_GIVEN ? SL_ERR_OTHER : status;
}

int abi_bare_error_code(sl_status status)
{
    struct sl_error_code given = given_code(status);
    return given.class != SL_NO_CLASS
               ? given.number
               : abi_constant_out(abi_error_class_constants, class_of(status));
}

int abi_new_error_code(const char *call, sl_status failure)
{
    int number = abi_bare_error_code(failure);
    if (given_code(failure).class != SL_NO_CLASS)
        return number;

    static int next_ticket;
    number |= (FIRST_TICKET + next_ticket) << CLASS_BITS;
    next_ticket = (next_ticket + 1) % TICKET_COUNT;
    sl_error_remember((struct sl_error_code){.number = number, .class = class_of(failure)}, call);
    return number;
}

int abi_added_error_out(const struct sl_added_error *added)
{
    return MPI_ERR_LASTCODE + 1 + (int)(added->object.index - SL_TABLE_CHUNK);
}

int abi_last_used_code(void)
{
    const struct sl_added_error *last = sl_last_added_class();
    return last ? abi_added_error_out(last) : MPI_ERR_LASTCODE;
}

static struct sl_error_code added_code_in(int number)
{
    struct sl_added_error *added =
        sl_table_find(&sl_added_errors, SL_TABLE_CHUNK + (uint32_t)(number - MPI_ERR_LASTCODE - 1));
    if (!added)
        return (struct sl_error_code){.number = number, .class = SL_NO_CLASS};
    const char *text = added->string ? added->string : "";
    if (added->is_class)
        return (struct sl_error_code){number, number, SL_ERR_OTHER, text, added};
    return (struct sl_error_code){number, added->class.number, added->class.class, text, added};
}

struct sl_error_code abi_error_code_in(int number)
{
    if (number > MPI_ERR_LASTCODE)
        return added_code_in(number);
    for (size_t i = 0; i < SL_COUNT_OF(other_classes); i++)
        if (other_classes[i].number == number)
            return (struct sl_error_code){number, number, SL_ERR_OTHER, other_classes[i].meaning,
                                          NULL};

    int ticket = number >> CLASS_BITS, class_number = number & ((1 << CLASS_BITS) - 1);
    int class = abi_constant_in(abi_error_class_constants, class_number);
    bool has_ticket = ticket >= FIRST_TICKET && ticket < FIRST_TICKET + TICKET_COUNT;
    bool is_code = ticket == 0 ? class >= SL_OK : has_ticket && class > SL_OK;
    return (struct sl_error_code){.number = number,
                                  .class_number = class_number,
                                  .class = is_code ? (sl_status) class : SL_NO_CLASS};
}

void abi_blame_comm(uint32_t bits)
{
    struct sl_comm *comm = abi_find(&abi_comm_kind, bits);
    if (comm)
        sl_blame(comm);
}

void abi_blame_errhandler(uint32_t bits)
{
    struct sl_errors errors = {.handler = abi_find(&abi_errhandler_kind, bits),
                               .kind = SL_SESSION_OBJECT};
    if (errors.handler)
        sl_blame_errors(&errors);
}

void abi_blame_null_file(uint32_t bits SL_UNUSED)
{
    sl_blame_errors(&sl_null_file_errors);
}

int abi_raise(const char *call, sl_status failure, abi_blame *blame, uint32_t bits)
{
    sl_engine_enter();
    char message[SL_ERROR_STRING_BYTES];
    sl_error_compose(class_of(failure), call, message);
    sl_event_raise((struct sl_event){SL_EVENT_ERROR_RAISED, {class_of(failure)}});
    /* The standard promises this very number, and programs compare with it. */
    int code = failure == SL_ERR_IN_STATUS ? MPI_ERR_IN_STATUS : abi_new_error_code(call, failure);
    if (blame)
        blame(bits);
    code = sl_raise(code, message);
    sl_engine_leave();
    return code;
}
