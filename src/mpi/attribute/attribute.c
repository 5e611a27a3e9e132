/* A callback may change any list, so no pointer into one is kept across it. */
#include "mpi/attribute/attribute.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

struct sl_cached {
    struct sl_cached *older;
    struct sl_keyval *keyval;
    void *value;
    bool is_integer;
    bool is_going; /* Its delete callback is running. */
};

#define PREDEFINED(index, its_kind) [index] = {SL_PREDEFINED_OBJECT(index), .kind = (its_kind)}

static struct sl_keyval predefined_keyvals[SL_PREDEFINED_KEYVALS] = {
    PREDEFINED(SL_ATTRIBUTE_TAG_UB, SL_COMM_OBJECT),
    PREDEFINED(SL_ATTRIBUTE_HOST, SL_COMM_OBJECT),
    PREDEFINED(SL_ATTRIBUTE_IO, SL_COMM_OBJECT),
    PREDEFINED(SL_ATTRIBUTE_WTIME_IS_GLOBAL, SL_COMM_OBJECT),
    PREDEFINED(SL_ATTRIBUTE_APPNUM, SL_COMM_OBJECT),
    PREDEFINED(SL_ATTRIBUTE_UNIVERSE_SIZE, SL_COMM_OBJECT),
    PREDEFINED(SL_ATTRIBUTE_LASTUSEDCODE, SL_COMM_OBJECT),
    PREDEFINED(SL_ATTRIBUTE_WIN_BASE, SL_WIN_OBJECT),
    PREDEFINED(SL_ATTRIBUTE_WIN_SIZE, SL_WIN_OBJECT),
    PREDEFINED(SL_ATTRIBUTE_WIN_DISP_UNIT, SL_WIN_OBJECT),
    PREDEFINED(SL_ATTRIBUTE_WIN_FLAVOR, SL_WIN_OBJECT),
    PREDEFINED(SL_ATTRIBUTE_WIN_MODEL, SL_WIN_OBJECT),
};

struct sl_table sl_keyvals =
    SL_TABLE("attribute keys", struct sl_keyval, predefined_keyvals, SL_PREDEFINED_KEYVALS);

struct sl_keyval *sl_keyval_new(const struct sl_keyval *model)
{
    struct sl_keyval *keyval = sl_table_new(&sl_keyvals);
    struct sl_object object = keyval->object;
    *keyval = *model;
    keyval->object = object;
    return keyval;
}

static void release(struct sl_keyval *keyval)
{
    if (sl_object_release(&keyval->object))
        sl_table_delete(&sl_keyvals, keyval);
}

sl_status sl_keyval_free(struct sl_keyval **keyval)
{
    if (!(*keyval)->is_freed) {
        (*keyval)->is_freed = true;
        release(*keyval);
    }
    *keyval = NULL;
    return SL_OK;
}

static struct sl_cached *find(const struct sl_attributes *attributes,
                              const struct sl_keyval *keyval)
{
    struct sl_cached *cached = attributes->newest;
    while (cached && cached->keyval != keyval)
        cached = cached->older;
    return cached;
}

static void *seen_from_c(const struct sl_cached *cached)
{
    return cached->is_integer ? (void *)&cached->value : cached->value;
}

static void *seen_by_callbacks(const struct sl_cached *cached)
{
    return cached->keyval->calls->takes_integers ? cached->value : seen_from_c(cached);
}

static void add(struct sl_attributes *attributes, struct sl_keyval *keyval, void *value)
{
    struct sl_cached *cached = sl_alloc(sizeof *cached);
    *cached = (struct sl_cached){.older = attributes->newest, .keyval = keyval, .value = value};
    sl_object_retain(&keyval->object);
    attributes->newest = cached;
}

static void drop(struct sl_attributes *attributes, struct sl_cached *cached)
{
    struct sl_cached **place = &attributes->newest;
    while (*place != cached)
        place = &(*place)->older;
    *place = cached->older;
    release(cached->keyval);
    free(cached);
}

/* Only the call that marked an attribute as going may drop it, so it outlasts its callback. */
static sl_status erase(struct sl_attributes *attributes, const void *object,
                       struct sl_cached *cached)
{
    cached->is_going = true;
    sl_status status =
        cached->keyval->calls->erase(cached->keyval, object, seen_by_callbacks(cached));
    cached->is_going = false;
    if (status == SL_OK)
        drop(attributes, cached);
    return status;
}

sl_status sl_attributes_delete(struct sl_attributes *attributes, const void *object,
                               const struct sl_keyval *keyval)
{
    struct sl_cached *cached = find(attributes, keyval);
    return cached && !cached->is_going ? erase(attributes, object, cached) : SL_OK;
}

sl_status sl_attributes_set(struct sl_attributes *attributes, const void *object,
                            struct sl_keyval *keyval, void *value)
{
    sl_object_retain(&keyval->object);
    sl_status status = SL_OK;
    struct sl_cached *old;
    while (status == SL_OK && (old = find(attributes, keyval)) && !old->is_going)
        status = erase(attributes, object, old);
    if (status == SL_OK)
        add(attributes, keyval, value);
    release(keyval);
    return status;
}

sl_status sl_attributes_get(const struct sl_attributes *attributes, const struct sl_keyval *keyval,
                            void **value, int *found)
{
    const struct sl_cached *cached = find(attributes, keyval);
    *found = cached != NULL;
    if (cached)
        *value = seen_from_c(cached);
    return SL_OK;
}

void sl_attributes_mark_integer(struct sl_attributes *attributes, const struct sl_keyval *keyval)
{
    struct sl_cached *cached = find(attributes, keyval);
    if (cached)
        cached->is_integer = true;
}

intptr_t sl_attributes_integer(const struct sl_attributes *attributes,
                               const struct sl_keyval *keyval)
{
    const struct sl_cached *cached = find(attributes, keyval);
    return cached ? (intptr_t)cached->value : 0;
}

sl_status sl_attributes_clear(struct sl_attributes *attributes, const void *object)
{
    sl_status status = SL_OK;
    while (status == SL_OK && attributes->newest) {
        if (attributes->newest->is_going)
            return sl_fail(SL_ERR_OTHER, "the object is in use by a delete callback");
        status = erase(attributes, object, attributes->newest);
    }
    return status;
}

static sl_status copy_one(struct sl_cached original, const void *old_object,
                          struct sl_attributes *to)
{
    struct sl_keyval *keyval = original.keyval;
    void *shown = seen_by_callbacks(&original), *copy;
    bool is_copied;
    sl_status status = keyval->calls->copy(keyval, old_object, shown, &copy, &is_copied);
    if (status != SL_OK || !is_copied)
        return status;
    /* C copies an integer by handing back the address that it was shown. */
    add(to, keyval, copy == shown ? original.value : copy);
    to->newest->is_integer =
        original.is_integer && (copy == shown || keyval->calls->takes_integers);
    return SL_OK;
}

/* Undoes a copy that has failed, whatever the delete callbacks return. */
static void discard_all(struct sl_attributes *attributes, const void *object, sl_status failure)
{
    char cause[SL_FAILURE_TEXT_BYTES];
    snprintf(cause, sizeof cause, "%s", sl_failure_text());
    while (sl_attributes_clear(attributes, object) != SL_OK)
        drop(attributes, attributes->newest);
    sl_fail(failure, "%s", cause);
}

sl_status sl_attributes_copy(const struct sl_attributes *from, const void *old_object,
                             struct sl_attributes *to, const void *new_object)
{
    struct sl_attributes reversed = {0};
    for (const struct sl_cached *cached = from->newest; cached; cached = cached->older)
        add(&reversed, cached->keyval, NULL);

    sl_status status = SL_OK;
    for (; reversed.newest; drop(&reversed, reversed.newest)) {
        const struct sl_cached *original = find(from, reversed.newest->keyval);
        if (status == SL_OK && original)
            status = copy_one(*original, old_object, to);
    }
    if (status != SL_OK)
        discard_all(to, new_object, status);
    return status;
}
