#include "abi/mpich/fortran_attributes.h"

#include "abi/attributes.h"
#include "base/call.h"
#include "stream/owner.h"

/* Functions that take INTEGERs read and write the first half of each MPI_Aint. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "an integer starts with its low bits");

typedef void copy_function(int *handle, int *keyval, MPI_Aint *state, MPI_Aint *value,
                           MPI_Aint *copy, int *flag, int *error);
typedef void delete_function(int *handle, int *keyval, MPI_Aint *value, MPI_Aint *state,
                             int *error);

static sl_status copy_wide(const struct sl_keyval *keyval, const void *object, void *value,
                           void **copy, bool *is_copied)
{
    int handle = (int)abi_owner_bits(keyval->kind, object), number = abi_keyval_out(keyval);
    int flag = 0, code = MPI_SUCCESS;
    MPI_Aint state = (MPI_Aint)keyval->extra_state, in = (MPI_Aint)value, out = 0;
    struct sl_call_note call = sl_call_now();
    unsigned depth = sl_engine_step_out();
    ((copy_function *)keyval->copy_function)(&handle, &number, &state, &in, &out, &flag, &code);
    sl_engine_step_in(depth);
    sl_call_resume(call);
    *copy = (void *)out;
    *is_copied = flag;
    return abi_callback_status("attribute's copy", code);
}

static sl_status copy_narrow(const struct sl_keyval *keyval, const void *object, void *value,
                             void **copy, bool *is_copied)
{
    sl_status status = copy_wide(keyval, object, value, copy, is_copied);
    *copy = (void *)(MPI_Aint)(int)(MPI_Aint)*copy;
    return status;
}

static sl_status erase(const struct sl_keyval *keyval, const void *object, void *value)
{
    int handle = (int)abi_owner_bits(keyval->kind, object), number = abi_keyval_out(keyval);
    int code = MPI_SUCCESS;
    MPI_Aint state = (MPI_Aint)keyval->extra_state, in = (MPI_Aint)value;
    struct sl_call_note call = sl_call_now();
    unsigned depth = sl_engine_step_out();
    ((delete_function *)keyval->delete_function)(&handle, &number, &in, &state, &code);
    sl_engine_step_in(depth);
    sl_call_resume(call);
    return abi_callback_status("attribute's delete", code);
}

void abi_adopt_keyval(int keyval, bool is_narrow)
{
    static const struct sl_keyval_calls wide = {copy_wide, erase, true},
                                        narrow = {copy_narrow, erase, true};
    sl_engine_enter();
    abi_find_keyval(keyval)->calls = is_narrow ? &narrow : &wide;
    sl_engine_leave();
}

/* The C call that went before has found the object. */
static struct sl_attributes *attributes_of(enum sl_object_kind kind, int handle)
{
    if (kind == SL_COMM_OBJECT)
        return &((struct sl_comm *)abi_find(&abi_comm_kind, ABI_BITS(handle)))->attributes;
    if (kind == SL_TYPE_OBJECT)
        return &((struct sl_datatype *)abi_find(&abi_datatype_kind, ABI_BITS(handle)))->attributes;
    return &((struct sl_win *)abi_find(&abi_win_kind, ABI_BITS(handle)))->attributes;
}

void abi_mark_integer(enum sl_object_kind kind, int handle, int keyval)
{
    sl_engine_enter();
    sl_attributes_mark_integer(attributes_of(kind, handle), abi_find_keyval(keyval));
    sl_engine_leave();
}

MPI_Aint abi_get_integer(enum sl_object_kind kind, int handle, int keyval)
{
    sl_engine_enter();
    MPI_Aint value = sl_attributes_integer(attributes_of(kind, handle), abi_find_keyval(keyval));
    sl_engine_leave();
    return value;
}
