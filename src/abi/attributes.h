/* Keyvals, attributes and names, as a C program sees them. */
#ifndef SL_ABI_ATTRIBUTES_H
#define SL_ABI_ATTRIBUTES_H
#include "abi/callbacks.h"
#include "abi/windows.h"

/* NULL if there is none. */
struct sl_keyval *abi_find_keyval(int keyval);

/* Refuses a key that is for another kind of object. */
sl_status abi_keyval_in(const char *name, int keyval, enum sl_object_kind kind,
                        struct sl_keyval **ours);

/* For a call that changes something, and so may not have a predefined key. */
sl_status abi_require_own_keyval(const char *name, const struct sl_keyval *keyval);

int abi_keyval_out(const struct sl_keyval *keyval);

/* The handle of an object that has attributes. */
uint32_t abi_owner_bits(enum sl_object_kind kind, const void *object);

/* The functions have the types that the standard gives to that kind of object, or are predefined.
 */
sl_status abi_create_keyval(enum sl_object_kind kind, abi_function *copy_function,
                            abi_function *delete_function, struct sl_keyval **keyval,
                            void *extra_state);

/* A predefined attribute is the address of an int, which lasts for good. */
sl_status abi_comm_get_attr(const struct sl_comm *comm, const struct sl_keyval *keyval,
                            void **value, int *found);

/* A predefined attribute is the base, or an address that lasts as long as the window. */
sl_status abi_win_get_attr(struct sl_win *win, const struct sl_keyval *keyval, void **value,
                           int *found);

/* Each takes NULL for the null handle, which has a name too. */
sl_status abi_comm_get_name(const struct sl_comm *comm, char *name, int *length);
sl_status abi_type_get_name(const struct sl_datatype *type, char *name, int *length);
sl_status abi_win_get_name(const struct sl_win *win, char *name, int *length);

#endif
