/* The types of event, their one source, and what a callback can ask of an instance.
 *
 * An event's elements are MPI_COUNTs, side by side. The source is the engine: it has one owner at a
 * time, so its events are in order. */
#ifndef SL_MPI_TOOLS_EVENTS_H
#define SL_MPI_TOOLS_EVENTS_H
#include "base/events.h"
#include "mpi/tools/enumeration.h"

enum { SL_ENGINE_SOURCE, SL_SOURCE_COUNT };

/* It lasts while the callbacks for its event run. */
struct sl_event_instance {
    struct sl_object object;
    const struct sl_event *event;
    int64_t time_ns;
};

extern struct sl_table sl_event_instances;

sl_status sl_t_source_get_num(int *count);
sl_status sl_t_source_get_info(int index, const char **name, const char **description,
                               sl_count *ticks_per_second, sl_count *most_ticks);
sl_status sl_t_source_get_timestamp(int index, sl_count *ticks);

sl_status sl_t_event_get_num(int *count);
sl_status sl_t_event_get_index(const char *name, int *index);
sl_status sl_t_event_get_info(int index, const char **name, enum sl_verbosity *verbosity,
                              int *element_count, struct sl_enumeration **elements,
                              const char **description);

sl_status sl_t_event_read(const struct sl_event_instance *instance, int element, void *buffer);
sl_status sl_t_event_copy(const struct sl_event_instance *instance, void *buffer);
sl_status sl_t_event_get_timestamp(const struct sl_event_instance *instance, sl_count *ticks);
sl_status sl_t_event_get_source(const struct sl_event_instance *instance, int *index);

#endif
