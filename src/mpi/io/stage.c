#include "mpi/io/stage.h"

#include "base/memory.h"
#include "mpi/datatype/measure.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool converts(const struct sl_file_stage *stage)
{
    return stage->datarep->converters[stage->data.way].invoke;
}

static bool is_in_place(const struct sl_file_stage *stage)
{
    return stage->data.type->dense && !converts(stage);
}

sl_status sl_stage_open(struct sl_file_stage *stage, struct sl_file_data data,
                        const struct sl_datarep *datarep)
{
    *stage = (struct sl_file_stage){.data = data, .datarep = datarep, .scaled = SL_BYTE};
    sl_datatype_retain(data.type);
    sl_status status = sl_datarep_scale(datarep, data.type, &stage->scaled);
    if (status != SL_OK)
        return status;
    sl_count bytes;
    if (__builtin_mul_overflow(data.count, stage->scaled->size, &bytes))
        return sl_fail(SL_ERR_COUNT, "%" PRId64 " elements of %s are too many for a file",
                       data.count, data.type->name);
    if (!converts(stage) && stage->scaled->size != data.type->size)
        return sl_fail(SL_ERR_CONVERSION, "'%s' gives %s another size, but does not convert it",
                       datarep->name, data.type->name);
    stage->bytes = bytes;
    return SL_OK;
}

void sl_stage_close(struct sl_file_stage *stage)
{
    sl_datatype_release(stage->data.type);
    sl_datatype_release(stage->scaled);
    free(stage->room);
}

sl_count sl_stage_reach(const struct sl_file_stage *stage, sl_count room_bytes)
{
    sl_count left = stage->bytes - stage->done;
    return is_in_place(stage) ? left : SL_MIN(left, room_bytes);
}

static void make_room(struct sl_file_stage *stage, sl_count bytes)
{
    if (bytes > stage->room_bytes) {
        stage->room = sl_resize(stage->room, (size_t)bytes, 1);
        stage->room_bytes = bytes;
    }
}

static sl_count elements_within(const struct sl_file_stage *stage, sl_count bytes)
{
    return sl_datatype_translate(stage->scaled, bytes, SL_BYTES, SL_BASIC_ELEMENTS);
}

static sl_count bytes_of(const struct sl_datatype *type, sl_count elements)
{
    return sl_datatype_translate(type, elements, SL_BASIC_ELEMENTS, SL_BYTES);
}

/* Converts the next basic elements, up to `end`. They are `skip` bytes into the room. */
static sl_status convert(struct sl_file_stage *stage, sl_count end, sl_count skip)
{
    const struct sl_file_data *data = &stage->data;
    struct sl_converter converter = stage->datarep->converters[data->way];
    sl_count first = elements_within(stage, stage->converted);
    if (end == first)
        return SL_OK;
    struct sl_elements elements = {data->buffer, data->type, first, end - first,
                                   stage->room + skip};
    sl_status status = converter.invoke(converter.function, elements, stage->datarep->state);
    if (status == SL_OK)
        stage->converted = bytes_of(stage->scaled, end);
    return status;
}

static sl_status begin_converted(struct sl_file_stage *stage, sl_count bytes, char **stretch)
{
    if (stage->data.way == SL_READING) {
        sl_count held = stage->done - stage->converted;
        make_room(stage, held + bytes);
        *stretch = stage->room + held;
        return SL_OK;
    }
    sl_count end = elements_within(stage, stage->done + bytes - 1) + 1;
    make_room(stage, bytes_of(stage->scaled, end) - stage->done);
    *stretch = stage->room;
    return convert(stage, end, stage->converted - stage->done);
}

sl_status sl_stage_begin(struct sl_file_stage *stage, sl_count bytes, char **stretch)
{
    const struct sl_file_data *data = &stage->data;
    if (is_in_place(stage)) {
        *stretch = sl_displace(data->buffer, data->type->true_lb + stage->done);
        return SL_OK;
    }
    if (converts(stage))
        return begin_converted(stage, bytes, stretch);
    make_room(stage, bytes);
    *stretch = stage->room;
    if (data->way == SL_WRITING)
        sl_datatype_pack(data->type, data->buffer, stage->done, stage->room, bytes);
    return SL_OK;
}

sl_status sl_stage_end(struct sl_file_stage *stage, sl_count bytes)
{
    const struct sl_file_data *data = &stage->data;
    sl_count room_start = SL_MIN(stage->done, stage->converted);
    if (data->way == SL_READING && !is_in_place(stage) && !converts(stage))
        sl_datatype_unpack(data->type, data->buffer, stage->done, stage->room, bytes);
    stage->done += bytes;
    if (!converts(stage))
        return SL_OK;

    sl_status status =
        data->way == SL_READING ? convert(stage, elements_within(stage, stage->done), 0) : SL_OK;
    memmove(stage->room, stage->room + (SL_MIN(stage->done, stage->converted) - room_start),
            (size_t)labs(stage->done - stage->converted));
    return status;
}

sl_count sl_stage_moved(const struct sl_file_stage *stage)
{
    if (!converts(stage))
        return stage->done;
    return bytes_of(stage->data.type,
                    elements_within(stage, SL_MIN(stage->done, stage->converted)));
}
