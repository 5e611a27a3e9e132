/* Keyvals, and the attributes that a program caches on communicators, datatypes and windows.
 *
 * The caller owns the engine. A user's callback runs without it and may call MPI, even on the same
 * object, so none of these may be called from a handler or a chore. */
#ifndef SL_MPI_ATTRIBUTE_H
#define SL_MPI_ATTRIBUTE_H
#include "base/table.h"
#include "mpi/types.h"

struct sl_keyval;

/* How a language, in an ABI, calls the functions of one kind of keyval. */
struct sl_keyval_calls {
    sl_status (*copy)(const struct sl_keyval *keyval, const void *object, void *value, void **copy,
                      bool *is_copied);
    sl_status (*erase)(const struct sl_keyval *keyval, const void *object, void *value);
    bool takes_integers; /* The values are those of sl_attributes_integer. */
};

struct sl_keyval {
    struct sl_object object; /* Each of its attributes holds a reference. */
    const struct sl_keyval_calls *calls;
    void (*copy_function)(void), (*delete_function)(void);
    void *extra_state;
    enum sl_object_kind kind;
    bool is_freed; /* By the program. */
};

/* The indices of the predefined keyvals. No list holds their attributes. */
enum sl_attribute {
    SL_ATTRIBUTE_TAG_UB,
    SL_ATTRIBUTE_HOST,
    SL_ATTRIBUTE_IO,
    SL_ATTRIBUTE_WTIME_IS_GLOBAL,
    SL_ATTRIBUTE_APPNUM,
    SL_ATTRIBUTE_UNIVERSE_SIZE,
    SL_ATTRIBUTE_LASTUSEDCODE,
    SL_ATTRIBUTE_WIN_BASE,
    SL_ATTRIBUTE_WIN_SIZE,
    SL_ATTRIBUTE_WIN_DISP_UNIT,
    SL_ATTRIBUTE_WIN_FLAVOR,
    SL_ATTRIBUTE_WIN_MODEL,
    SL_PREDEFINED_KEYVALS
};

extern struct sl_table sl_keyvals;

/* A keyval like `model`, whose struct sl_object is ignored. */
struct sl_keyval *sl_keyval_new(const struct sl_keyval *model);

/* Stores NULL. Attributes that have this keyval keep it alive, and while they do, freeing it again
 * changes nothing. */
sl_status sl_keyval_free(struct sl_keyval **keyval);

/* Part of an object, which starts zeroed. Below, `object` is the one that it is part of. */
struct sl_attributes {
    struct sl_cached *newest;
};

/* Each of these changes nothing if the delete callback fails. */
sl_status sl_attributes_set(struct sl_attributes *attributes, const void *object,
                            struct sl_keyval *keyval, void *value);
sl_status sl_attributes_delete(struct sl_attributes *attributes, const void *object,
                               const struct sl_keyval *keyval);

sl_status sl_attributes_get(const struct sl_attributes *attributes, const struct sl_keyval *keyval,
                            void **value, int *found);

/* An attribute that Fortran sets is an integer, of which sl_attributes_get gives the address.
 * Fortran reads any attribute as the bits that were set, and 0 stands for none. */
void sl_attributes_mark_integer(struct sl_attributes *attributes, const struct sl_keyval *keyval);
intptr_t sl_attributes_integer(const struct sl_attributes *attributes,
                               const struct sl_keyval *keyval);

/* For a duplicate: runs the copy callbacks, oldest first. On failure `to` is left empty. */
sl_status sl_attributes_copy(const struct sl_attributes *from, const void *old_object,
                             struct sl_attributes *to, const void *new_object);

/* For the call that frees an object, before it does anything else: deletes the attributes, newest
 * first. It stops at a callback that fails, and the object must then stay as it is. */
sl_status sl_attributes_clear(struct sl_attributes *attributes, const void *object);

#endif
