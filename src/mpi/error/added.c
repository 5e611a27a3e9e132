#include "mpi/error/added.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct sl_table sl_added_errors =
    SL_TABLE("error classes and codes", struct sl_added_error, NULL, 0);

const struct sl_added_error *sl_last_added_class(void)
{
    for (uint32_t place = sl_added_errors.made_count; place-- > 0;) {
        const struct sl_added_error *added =
            sl_table_find(&sl_added_errors, SL_TABLE_CHUNK + place);
        if (added && added->is_class)
            return added;
    }
    return NULL;
}

sl_status sl_add_error_class(struct sl_added_error **class)
{
    *class = sl_table_new(&sl_added_errors);
    **class = (struct sl_added_error){.object = (*class)->object, .is_class = true};
    return SL_OK;
}

sl_status sl_add_error_code(struct sl_error_code class, struct sl_added_error **code)
{
    if (class.class == SL_NO_CLASS || class.class == SL_OK || class.number != class.class_number)
        return sl_fail(SL_ERR_ARG, "errorclass is %d, which is not a class of error", class.number);
    if (class.added)
        sl_object_retain(&class.added->object);
    *code = sl_table_new(&sl_added_errors);
    **code = (struct sl_added_error){.object = (*code)->object, .class = class};
    return SL_OK;
}

static sl_status refuse(struct sl_error_code code, const char *wanted)
{
    return sl_fail(SL_ERR_ARG, "%d is not an error %s that the program has added", code.number,
                   wanted);
}

sl_status sl_add_error_string(struct sl_error_code code, const char *string)
{
    if (!code.added)
        return refuse(code, "class or code");
    if (strnlen(string, SL_ERROR_STRING_BYTES) == SL_ERROR_STRING_BYTES)
        return sl_fail(SL_ERR_ARG, "string is longer than %d characters",
                       SL_ERROR_STRING_BYTES - 1);
    free(code.added->string);
    code.added->string = sl_copy_text(string);
    return SL_OK;
}

static sl_status remove_added(struct sl_error_code code)
{
    struct sl_added_error *added = code.added;
    if (added->object.references > 1)
        return sl_fail(SL_ERR_ARG, "the class %d still has codes", code.number);
    if (added->string)
        return sl_fail(SL_ERR_ARG, "%d still has a string", code.number);
    if (added->class.added)
        sl_object_release(&added->class.added->object);
    sl_table_delete(&sl_added_errors, added);
    return SL_OK;
}

sl_status sl_remove_error_class(struct sl_error_code class)
{
    return class.added && class.added->is_class ? remove_added(class) : refuse(class, "class");
}

sl_status sl_remove_error_code(struct sl_error_code code)
{
    return code.added && !code.added->is_class ? remove_added(code) : refuse(code, "code");
}

sl_status sl_remove_error_string(struct sl_error_code code)
{
    if (!code.added)
        return refuse(code, "class or code");
    if (!code.added->string)
        return sl_fail(SL_ERR_ARG, "%d has no string", code.number);
    free(code.added->string);
    code.added->string = NULL;
    return SL_OK;
}
