/* An object is the program's leak if it has more references than other objects account for. */
#include "mpi/runtime/leaks.h"

#include "base/memory.h"
#include "mpi/check/mismatch.h"
#include "mpi/comm/session.h"
#include "mpi/info/info.h"
#include "mpi/io/file.h"
#include "mpi/p2p/batch.h"
#include "mpi/p2p/task.h"
#include "mpi/p2p/unexpected.h"
#include "mpi/rma/window.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_LISTED = 5 };

/* The leaks of one kind. */
struct listing {
    const char *plural;
    size_t count;
};

static void list(struct listing *listing, const char *what, const char *details)
{
    if (listing->count++ < MOST_LISTED)
        sl_warn("leaked: %s%s", what, details);
}

static void close_listing(const struct listing *listing)
{
    if (listing->count > MOST_LISTED)
        sl_warn("leaked: %zu more %s", listing->count - MOST_LISTED, listing->plural);
}

static struct sl_phrase named(const struct sl_name *name)
{
    return name->text ? sl_phrase(" named '%.48s'", name->text) : (struct sl_phrase){""};
}

static struct sl_phrase comm_phrase(const struct sl_comm *comm)
{
    if (sl_object_is_predefined(&comm->object) && !comm->name.text)
        return sl_phrase("%s", sl_comm_predefined_name(comm));
    return sl_phrase("a communicator of size %d%s", comm->size, named(&comm->name).text);
}

static struct sl_phrase envelope(const char *way, int rank, int tag)
{
    return sl_phrase(" %s %s with %s on ", way,
                     rank == SL_ANY_SOURCE ? "any rank"
                     : rank < 0            ? "MPI_PROC_NULL"
                                           : sl_phrase("rank %d", rank).text,
                     tag < 0 ? "any tag" : sl_phrase("tag %d", tag).text);
}

static char *describe_transfer(const struct sl_request *request)
{
    if (request->kind == SL_RECEIPT)
        return sl_format("a short send to process %d", request->peer);
    if (request->kind == SL_TASK || request->kind == SL_EXCHANGE) {
        const struct sl_batch *batch = request->kind == SL_TASK ? request->task.batch : NULL;
        return sl_format("%s on %s", batch ? sl_call_of(batch->signature).text : "an operation",
                         comm_phrase(request->comm).text);
    }
    bool receives = request->kind == SL_RECEIVE;
    struct sl_key key = receives ? request->receive.entry.key : request->send.key;
    if (!receives)
        key.source =
            request->peer < 0 ? request->peer : sl_group_find(request->comm->remote, request->peer);
    return sl_format("a %s of %zu bytes%s%s", receives ? "receive" : "send", request->bytes,
                     envelope(receives ? "from" : "to", key.source, key.tag).text,
                     comm_phrase(request->comm).text);
}

static void list_requests(void)
{
    struct listing listing = {.plural = "requests"};
    for (const struct sl_request *request = NULL;
         (request = sl_table_next(&sl_requests, request));) {
        if (request->on_done)
            continue;
        char *transfer = describe_transfer(request);
        list(&listing,
             request->state == SL_INACTIVE ? "a persistent request, never freed, for "
             : request->state == SL_DONE   ? "a request, done but never waited for, for "
                                           : "a request, still pending, for ",
             transfer);
        free(transfer);
    }
    close_listing(&listing);
}

static const struct sl_comm *comm_of_context(uint64_t context)
{
    const struct sl_comm *comm = SL_COMM_WORLD;
    if (context != comm->context)
        comm = SL_COMM_SELF;
    if (context != comm->context)
        for (comm = NULL; (comm = sl_table_next(&sl_comms, comm)) && comm->context != context;)
            continue;
    return comm;
}

static void list_messages(void)
{
    struct listing listing = {.plural = "messages"};
    const struct sl_queue *queue = &sl_unexpected_messages;
    for (uint32_t place = queue->first; place < queue->end; place++) {
        const struct sl_entry *entry = queue->entries[place];
        if (!entry || sl_key_is_collective(entry->key))
            continue;
        const struct sl_comm *comm =
            listing.count < MOST_LISTED ? comm_of_context(entry->key.context) : NULL;
        char *details =
            sl_format("%zu bytes%s%s", SL_CONTAINER_OF(entry, struct sl_unexpected, entry)->bytes,
                      envelope("from", entry->key.source, entry->key.tag).text,
                      comm ? comm_phrase(comm).text : "a freed communicator");
        list(&listing, "a message, never received, of ", details);
        free(details);
    }
    for (const void *message = NULL; (message = sl_table_next(&sl_messages, message));)
        list(&listing, "a message that a matched probe set aside", "");
    close_listing(&listing);
}

/* Counts one reference among those that the library holds on the objects of a table. */
static void note_held(uint32_t *held, const void *object)
{
    if (object && !sl_object_is_predefined(object))
        held[((const struct sl_object *)object)->index - SL_TABLE_CHUNK]++;
}

static void note_held_comms(uint32_t *held)
{
    note_held(held, sl_parent_comm);
    for (const struct sl_comm *comm = NULL; (comm = sl_table_next(&sl_comms, comm));) {
        note_held(held, comm->whole);
        note_held(held, comm->acts_for ? comm : NULL);
    }
    for (const struct sl_request *request = NULL; (request = sl_table_next(&sl_requests, request));)
        note_held(held, request->comm);
}

static void visit_comms(uint32_t *held, void (*visit)(uint32_t *held, const struct sl_comm *comm))
{
    visit(held, SL_COMM_WORLD);
    visit(held, SL_COMM_SELF);
    for (const struct sl_comm *comm = NULL; (comm = sl_table_next(&sl_comms, comm));)
        visit(held, comm);
}

static void note_groups_of(uint32_t *held, const struct sl_comm *comm)
{
    note_held(held, comm->group);
    note_held(held, sl_comm_is_inter(comm) ? comm->remote : NULL);
}

static void note_held_groups(uint32_t *held)
{
    visit_comms(held, note_groups_of);
}

static void note_hints_of(uint32_t *held, const struct sl_comm *comm)
{
    note_held(held, comm->hints);
}

static void note_held_infos(uint32_t *held)
{
    visit_comms(held, note_hints_of);
    for (const struct sl_win *win = NULL; (win = sl_table_next(&sl_wins, win));)
        note_held(held, win->hints);
    for (const struct sl_session *session = NULL; (session = sl_table_next(&sl_sessions, session));)
        note_held(held, session->hints);
}

static void note_handler_of(uint32_t *held, const struct sl_comm *comm)
{
    note_held(held, comm->errors.handler);
}

static void note_held_errhandlers(uint32_t *held)
{
    visit_comms(held, note_handler_of);
    note_held(held, sl_null_file_errors.handler);
    for (const struct sl_win *win = NULL; (win = sl_table_next(&sl_wins, win));)
        note_held(held, win->errors.handler);
    for (const struct sl_file *file = NULL; (file = sl_table_next(&sl_files, file));)
        note_held(held, file->errors.handler);
    for (const struct sl_session *session = NULL; (session = sl_table_next(&sl_sessions, session));)
        note_held(held, session->errors.handler);
}

static void note_held_types(uint32_t *held)
{
    for (const struct sl_datatype *type = NULL; (type = sl_table_next(&sl_datatypes, type));)
        if (type->handle_count == 0 || sl_datatype_is_predefined(type))
            held[type->object.index - SL_TABLE_CHUNK] = type->object.references;
}

static void note_held_windows(uint32_t *held)
{
    for (const struct sl_file *file = NULL; (file = sl_table_next(&sl_files, file));)
        note_held(held, file->shared.win);
}

static char *describe_comm(const void *comm)
{
    return sl_copy_text(comm_phrase(comm).text);
}

static char *describe_group(const void *group)
{
    return sl_format("a group of size %d", ((const struct sl_group *)group)->size);
}

static char *describe_type(const void *object)
{
    const struct sl_datatype *type = object;
    return sl_format("%s of %" PRId64 " bytes%s", type->name, type->size,
                     named(&type->given_name).text);
}

static char *describe_op(const void *op)
{
    return sl_copy_text(((const struct sl_op *)op)->name);
}

static char *describe_info(const void *object)
{
    const struct sl_info *info = object;
    return info->count > 0 ? sl_format("an info with the key '%s'", info->entries[0].key)
                           : sl_format("an empty info");
}

static char *describe_errhandler(const void *handler)
{
    enum sl_object_kind kind = ((const struct sl_errhandler *)handler)->user.kind;
    return sl_format("an error handler for %s", sl_object_kind_plural(kind));
}

static char *describe_window(const void *object)
{
    const struct sl_win *win = object;
    return sl_format("a window of %" PRId64 " bytes%s", win->size, named(&win->name).text);
}

static char *describe_file(const void *file)
{
    return sl_format("the open file '%s'", ((const struct sl_file *)file)->disk.path);
}

static const struct kind {
    const struct sl_table *table;
    void (*note_held)(uint32_t *held);
    char *(*describe)(const void *object);
} kinds[] = {
    {&sl_files, NULL, describe_file},
    {&sl_wins, note_held_windows, describe_window},
    {&sl_comms, note_held_comms, describe_comm},
    {&sl_groups, note_held_groups, describe_group},
    {&sl_datatypes, note_held_types, describe_type},
    {&sl_ops, NULL, describe_op},
    {&sl_infos, note_held_infos, describe_info},
    {&sl_errhandlers, note_held_errhandlers, describe_errhandler},
};

static void list_objects(const struct kind *kind)
{
    struct listing listing = {.plural = kind->table->kind};
    uint32_t *held = sl_alloc_zeroed(kind->table->made_count, sizeof *held);
    if (kind->note_held)
        kind->note_held(held);
    for (const struct sl_object *object = NULL; (object = sl_table_next(kind->table, object));) {
        if (object->references <= held[object->index - SL_TABLE_CHUNK])
            continue;
        char *description = kind->describe(object);
        list(&listing, description, "");
        free(description);
    }
    close_listing(&listing);
    free(held);
}

void sl_report_leaks(void)
{
    list_requests();
    list_messages();
    for (size_t i = 0; i < SL_COUNT_OF(kinds); i++)
        list_objects(&kinds[i]);
}
