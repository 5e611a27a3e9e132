#include "mpi/tools/events.h"

#include "base/clock.h"

#include <string.h>

struct sl_table sl_event_instances = SL_TABLE("events", struct sl_event_instance, NULL, 0);

static int count_elements(enum sl_event_type type)
{
    int count = 0;
    while (sl_event_table[type].elements[count])
        count++;
    return count;
}

sl_status sl_t_source_get_num(int *count)
{
    *count = SL_SOURCE_COUNT;
    return SL_OK;
}

sl_status sl_t_source_get_info(int index, const char **name, const char **description,
                               sl_count *ticks_per_second, sl_count *most_ticks)
{
    sl_status status = sl_tools_require_index(index, SL_SOURCE_COUNT);
    if (status != SL_OK)
        return status;
    *name = "engine";
    *description = "This rank's progress engine, timed by CLOCK_MONOTONIC.";
    *ticks_per_second = SL_NS_PER_S;
    *most_ticks = INT64_MAX;
    return SL_OK;
}

sl_status sl_t_source_get_timestamp(int index, sl_count *ticks)
{
    sl_status status = sl_tools_require_index(index, SL_SOURCE_COUNT);
    if (status == SL_OK)
        *ticks = sl_now_ns();
    return status;
}

sl_status sl_t_event_get_num(int *count)
{
    *count = SL_EVENT_TYPE_COUNT;
    return SL_OK;
}

sl_status sl_t_event_get_index(const char *name, int *index)
{
    return sl_tools_find_name(name, sl_event_table, sizeof *sl_event_table, SL_EVENT_TYPE_COUNT,
                              index);
}

sl_status sl_t_event_get_info(int index, const char **name, enum sl_verbosity *verbosity,
                              int *element_count, struct sl_enumeration **elements,
                              const char **description)
{
    sl_status status = sl_tools_require_index(index, SL_EVENT_TYPE_COUNT);
    if (status != SL_OK)
        return status;
    const struct sl_event_row *row = &sl_event_table[index];
    *name = row->name;
    *verbosity = SL_FOR_TUNERS;
    *elements = sl_enumeration_named(row->name, row->elements);
    *element_count = (*elements)->count;
    *description = row->help;
    return SL_OK;
}

sl_status sl_t_event_read(const struct sl_event_instance *instance, int element, void *buffer)
{
    const struct sl_event *event = instance->event;
    sl_status status = sl_tools_require_index(element, count_elements(event->type));
    if (status == SL_OK)
        memcpy(buffer, &event->elements[element], sizeof *event->elements);
    return status;
}

sl_status sl_t_event_copy(const struct sl_event_instance *instance, void *buffer)
{
    const struct sl_event *event = instance->event;
    memcpy(buffer, event->elements, (size_t)count_elements(event->type) * sizeof *event->elements);
    return SL_OK;
}

sl_status sl_t_event_get_timestamp(const struct sl_event_instance *instance, sl_count *ticks)
{
    *ticks = instance->time_ns;
    return SL_OK;
}

sl_status sl_t_event_get_source(const struct sl_event_instance *instance SL_UNUSED, int *index)
{
    *index = SL_ENGINE_SOURCE;
    return SL_OK;
}
