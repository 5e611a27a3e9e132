#include "abi/attributes.h"

#include "mpi/comm/attribute.h"
#include "stream/owner.h"

_Static_assert(MPI_MAX_OBJECT_NAME == SL_OBJECT_NAME_BYTES, "a name fits the program's room");

static const struct abi_constant predefined_keyvals[] = ABI_FAMILY(ABI_EACH_KEYVAL);
static const struct abi_kind keyval_kind = ABI_KIND(sl_keyvals, 0xa4000000, MPI_KEYVAL_INVALID,
                                                    predefined_keyvals, SL_ERR_KEYVAL, "a key");

struct sl_keyval *abi_find_keyval(int keyval)
{
    return abi_find(&keyval_kind, ABI_BITS(keyval));
}

sl_status abi_keyval_in(const char *name, int keyval, enum sl_object_kind kind,
                        struct sl_keyval **ours)
{
    *ours = abi_find_keyval(keyval);
    if (*ours && (*ours)->kind != kind)
        return ABI_REFUSE(SL_ERR_KEYVAL, "%s is a key for %s, not for %s", name,
                          sl_object_kind_plural((*ours)->kind), sl_object_kind_plural(kind));
    return abi_require_found(&keyval_kind, name, ABI_BITS(keyval), *ours);
}

sl_status abi_require_own_keyval(const char *name, const struct sl_keyval *keyval)
{
    if (sl_object_is_predefined(&keyval->object))
        return ABI_REFUSE(SL_ERR_KEYVAL, "%s is predefined, and can only be read", name);
    return SL_OK;
}

int abi_keyval_out(const struct sl_keyval *keyval)
{
    return (int)abi_handle_out(&keyval_kind, keyval);
}

uint32_t abi_owner_bits(enum sl_object_kind kind, const void *object)
{
    return abi_handle_out(kind == SL_COMM_OBJECT   ? &abi_comm_kind
                          : kind == SL_TYPE_OBJECT ? &abi_datatype_kind
                                                   : &abi_win_kind,
                          object);
}

static int call_copy(const struct sl_keyval *keyval, int number, uint32_t bits, void *value,
                     void **copy, int *flag)
{
    if (keyval->kind == SL_COMM_OBJECT)
        return ((MPI_Comm_copy_attr_function *)keyval->copy_function)(
            ABI_HANDLE(MPI_Comm, bits), number, keyval->extra_state, value, copy, flag);
    return ((MPI_Type_copy_attr_function *)keyval->copy_function)(
        ABI_HANDLE(MPI_Datatype, bits), number, keyval->extra_state, value, copy, flag);
}

static int call_delete(const struct sl_keyval *keyval, int number, uint32_t bits, void *value)
{
    if (keyval->kind == SL_COMM_OBJECT)
        return ((MPI_Comm_delete_attr_function *)keyval->delete_function)(
            ABI_HANDLE(MPI_Comm, bits), number, value, keyval->extra_state);
    if (keyval->kind == SL_TYPE_OBJECT)
        return ((MPI_Type_delete_attr_function *)keyval->delete_function)(
            ABI_HANDLE(MPI_Datatype, bits), number, value, keyval->extra_state);
    return ((MPI_Win_delete_attr_function *)keyval->delete_function)(
        ABI_HANDLE(MPI_Win, bits), number, value, keyval->extra_state);
}

static sl_status copy_attribute(const struct sl_keyval *keyval, const void *object, void *value,
                                void **copy, bool *is_copied)
{
    *copy = value;
    *is_copied = keyval->copy_function == (abi_function *)MPI_COMM_DUP_FN;
    if (*is_copied || !keyval->copy_function)
        return SL_OK;

    int number = abi_keyval_out(keyval), flag = 0;
    uint32_t bits = abi_owner_bits(keyval->kind, object);
    *copy = NULL;
    struct sl_call_note call = sl_call_now();
    unsigned depth = sl_engine_step_out();
    int code = call_copy(keyval, number, bits, value, copy, &flag);
    sl_engine_step_in(depth);
    sl_call_resume(call);
    *is_copied = flag;
    return abi_callback_status("attribute's copy", code);
}

static sl_status erase_attribute(const struct sl_keyval *keyval, const void *object, void *value)
{
    if (!keyval->delete_function)
        return SL_OK;
    int number = abi_keyval_out(keyval);
    uint32_t bits = abi_owner_bits(keyval->kind, object);
    struct sl_call_note call = sl_call_now();
    unsigned depth = sl_engine_step_out();
    int code = call_delete(keyval, number, bits, value);
    sl_engine_step_in(depth);
    sl_call_resume(call);
    return abi_callback_status("attribute's delete", code);
}

sl_status abi_create_keyval(enum sl_object_kind kind, abi_function *copy_function,
                            abi_function *delete_function, struct sl_keyval **keyval,
                            void *extra_state)
{
    static const struct sl_keyval_calls calls_in_c = {.copy = copy_attribute,
                                                      .erase = erase_attribute};
    *keyval = sl_keyval_new(&(struct sl_keyval){.calls = &calls_in_c,
                                                .copy_function = copy_function,
                                                .delete_function = delete_function,
                                                .extra_state = extra_state,
                                                .kind = kind});
    return SL_OK;
}

/* Another thread may be reading what an earlier call stored. */
static int *show(int *place, int number)
{
    if (*place != number)
        *place = number;
    return place;
}

sl_status abi_comm_get_attr(const struct sl_comm *comm, const struct sl_keyval *keyval,
                            void **value, int *found)
{
    if (!sl_object_is_predefined(&keyval->object))
        return sl_attributes_get(&comm->attributes, keyval, value, found);

    static int numbers[SL_PREDEFINED_KEYVALS];
    enum sl_attribute key = (enum sl_attribute)keyval->object.index;
    int number;
    *found = sl_comm_predefined_attribute(key, &number);
    if (key == SL_ATTRIBUTE_HOST || key == SL_ATTRIBUTE_IO)
        number = abi_rank_out(number);
    else if (key == SL_ATTRIBUTE_LASTUSEDCODE)
        number = abi_last_used_code();
    if (*found)
        *value = show(&numbers[key], number);
    return SL_OK;
}

sl_status abi_win_get_attr(struct sl_win *win, const struct sl_keyval *keyval, void **value,
                           int *found)
{
    static int model = MPI_WIN_UNIFIED;
    switch (keyval->object.index) {
    case SL_ATTRIBUTE_WIN_BASE:
        *value = win->base;
        break;
    case SL_ATTRIBUTE_WIN_SIZE:
        *value = &win->size;
        break;
    case SL_ATTRIBUTE_WIN_DISP_UNIT:
        *value = show(&win->shown_unit, (int)abi_count_out(win->disp_unit, sizeof(int)));
        break;
    case SL_ATTRIBUTE_WIN_FLAVOR:
        *value = show(&win->shown_flavor,
                      abi_constant_out(abi_window_flavor_constants, (int)win->flavor));
        break;
    case SL_ATTRIBUTE_WIN_MODEL:
        *value = &model;
        break;
    default:
        return sl_attributes_get(&win->attributes, keyval, value, found);
    }
    *found = true;
    return SL_OK;
}

sl_status abi_comm_get_name(const struct sl_comm *comm, char *name, int *length)
{
    if (!comm)
        return sl_name_get(NULL, "MPI_COMM_NULL", name, length);
    const char *predefined = sl_comm_predefined_name(comm);
    return sl_name_get(&comm->name, predefined ? predefined : "", name, length);
}

sl_status abi_type_get_name(const struct sl_datatype *type, char *name, int *length)
{
    if (!type)
        return sl_name_get(NULL, "MPI_DATATYPE_NULL", name, length);
    const char *unset = sl_object_is_predefined(&type->object) ? type->name : "";
    return sl_name_get(&type->given_name, unset, name, length);
}

sl_status abi_win_get_name(const struct sl_win *win, char *name, int *length)
{
    return sl_name_get(win ? &win->name : NULL, win ? "" : "MPI_WIN_NULL", name, length);
}
