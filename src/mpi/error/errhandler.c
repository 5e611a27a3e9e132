#include "mpi/error/errhandler.h"

struct sl_errhandler sl_predefined_errhandlers[SL_PREDEFINED_ERRHANDLERS] = {
    {.object = SL_PREDEFINED_OBJECT(SL_ERRORS_ARE_FATAL_INDEX)},
    {.object = SL_PREDEFINED_OBJECT(SL_ERRORS_ABORT_INDEX)},
    {.object = SL_PREDEFINED_OBJECT(SL_ERRORS_RETURN_INDEX)},
};

struct sl_table sl_errhandlers = SL_TABLE("error handlers", struct sl_errhandler,
                                          sl_predefined_errhandlers, SL_PREDEFINED_ERRHANDLERS);

struct sl_errors sl_null_file_errors = {.handler = SL_ERRORS_RETURN, .kind = SL_FILE_OBJECT};

struct sl_errhandler *sl_errhandler_share(struct sl_errhandler *handler)
{
    sl_object_retain(&handler->object);
    return handler;
}

void sl_errhandler_release(struct sl_errhandler *handler)
{
    if (sl_object_release(&handler->object))
        sl_table_delete(&sl_errhandlers, handler);
}

sl_status sl_errhandler_check(const struct sl_errhandler *handler, enum sl_object_kind kind)
{
    if (sl_object_is_predefined(&handler->object) || handler->user.kind == kind)
        return SL_OK;
    return sl_fail(SL_ERR_ERRHANDLER, "errhandler was made for %s, not for %s",
                   sl_object_kind_plural(handler->user.kind), sl_object_kind_plural(kind));
}

void sl_errors_open(struct sl_errors *errors, enum sl_object_kind kind,
                    const struct sl_object *owner, struct sl_errhandler *handler)
{
    *errors =
        (struct sl_errors){.handler = sl_errhandler_share(handler), .owner = owner, .kind = kind};
}

void sl_errors_close(struct sl_errors *errors)
{
    sl_errhandler_release(errors->handler);
}

sl_status sl_create_errhandler(struct sl_error_callback callback, struct sl_errhandler **handler)
{
    *handler = sl_table_new(&sl_errhandlers);
    (*handler)->user = callback;
    return SL_OK;
}

sl_status sl_set_errhandler(struct sl_errors *errors, struct sl_errhandler *handler)
{
    sl_status status = sl_errhandler_check(handler, errors->kind);
    if (status != SL_OK)
        return status;
    struct sl_errhandler *old = errors->handler;
    errors->handler = sl_errhandler_share(handler);
    sl_errhandler_release(old);
    errors->was_set = true;
    return SL_OK;
}

sl_status sl_get_errhandler(const struct sl_errors *errors, struct sl_errhandler **handler)
{
    *handler = sl_errhandler_share(errors->handler);
    return SL_OK;
}

sl_status sl_errhandler_free(struct sl_errhandler **handler)
{
    sl_errhandler_release(*handler);
    *handler = NULL;
    return SL_OK;
}
