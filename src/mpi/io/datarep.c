#include "mpi/io/datarep.h"

#include "base/memory.h"
#include "mpi/datatype/external.h"
#include "mpi/datatype/recipe.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* Bounds the memory that converting one element takes. */
enum { ELEMENT_LIMIT = SL_MIB };

static sl_status read_external(void (*unused)(void) SL_UNUSED, struct sl_elements elements,
                               void *state SL_UNUSED)
{
    return sl_external_unpack(elements.type, elements.buffer, elements.first, elements.count,
                              elements.file_form);
}

static sl_status write_external(void (*unused)(void) SL_UNUSED, struct sl_elements elements,
                                void *state SL_UNUSED)
{
    return sl_external_pack(elements.type, elements.buffer, elements.first, elements.count,
                            elements.file_form);
}

static sl_status size_external(void (*unused)(void) SL_UNUSED, struct sl_datatype *basic,
                               sl_count *bytes, void *state SL_UNUSED)
{
    *bytes = basic->external_size;
    return SL_OK;
}

const struct sl_datarep sl_native_datarep = {.name = "native"};
static const struct sl_datarep internal = {.name = "internal", .next = &sl_native_datarep};
static const struct sl_datarep external32 = {
    .name = "external32",
    .converters = {[SL_READING].invoke = read_external, [SL_WRITING].invoke = write_external},
    .sizer.invoke = size_external,
    .next = &internal};

static const struct sl_datarep *newest = &external32;

/* Fortran programs write the predefined names in capitals. */
static const struct sl_datarep *find(const char *name)
{
    const struct sl_datarep *datarep = newest;
    while (datarep && (datarep->sizer.function ? strcmp : strcasecmp)(name, datarep->name) != 0)
        datarep = datarep->next;
    return datarep;
}

sl_status sl_datarep_find(const char *name, const struct sl_datarep **datarep)
{
    *datarep = find(name);
    if (*datarep)
        return SL_OK;
    return sl_fail(SL_ERR_UNSUPPORTED_DATAREP,
                   "'%.128s' is not native, internal or external32, and has not been registered",
                   name);
}

static sl_status size_in_file(struct sl_datatype *basic, void *argument, sl_count *bytes)
{
    const struct sl_datarep *datarep = argument;
    sl_status status = datarep->sizer.invoke(datarep->sizer.function, basic, bytes, datarep->state);
    if (status == SL_OK && (*bytes < 1 || *bytes > ELEMENT_LIMIT))
        return sl_fail(*bytes == SL_UNDEFINED ? SL_ERR_VALUE_TOO_LARGE : SL_ERR_CONVERSION,
                       "the extent of %s in '%s' is %" PRId64 ", but must be from 1 to %d",
                       basic->name, datarep->name, *bytes, ELEMENT_LIMIT);
    return status;
}

sl_status sl_datarep_scale(const struct sl_datarep *datarep, struct sl_datatype *type,
                           struct sl_datatype **scaled)
{
    if (datarep->sizer.invoke)
        return sl_datatype_rescale(type, size_in_file, (void *)datarep, scaled);
    sl_datatype_retain(type);
    *scaled = type;
    return SL_OK;
}

sl_status sl_register_datarep(const char *name, struct sl_converter reader,
                              struct sl_converter writer, struct sl_sizer sizer, void *state)
{
    size_t length = strlen(name);
    if (length == 0 || length >= SL_DATAREP_NAME_BYTES)
        return sl_fail(SL_ERR_ARG, "datarep has %zu characters, but must have from 1 to %d", length,
                       SL_DATAREP_NAME_BYTES - 1);
    if (find(name))
        return sl_fail(SL_ERR_DUP_DATAREP, "there is a data representation '%s' already", name);

    struct sl_datarep *datarep = sl_alloc(sizeof *datarep);
    *datarep = (struct sl_datarep){.converters = {[SL_READING] = reader, [SL_WRITING] = writer},
                                   .sizer = sizer,
                                   .state = state,
                                   .next = newest};
    memcpy(datarep->name, name, length);
    newest = datarep;
    return SL_OK;
}
