#include "abi/mpich/sections.h"

#include "abi/detour.h"
#include "abi/files.h"
#include "abi/mpich/section_type.h"
#include "abi/sessions.h"
#include "abi/values.h"
#include "abi/windows.h"
#include "base/memory.h"
#include "mpi/datatype/type_calls.h"
#include "mpi/p2p/task.h"
#include "stream/owner.h"

#include <stdlib.h>
#include <string.h>

/* A datatype for one section, and perhaps a copy of the data that it reaches. */
struct abi_hold {
    struct abi_hold *next;
    struct sl_datatype *type;
    char *base, *copy;
    char *unchanged; /* For ABI_WRITTEN, the copy as it was before the operation. */
    sl_count element_bytes;
    enum abi_use use;
};

static sl_count bytes_of(const struct abi_section *section)
{
    return section->run_count * section->run_bytes;
}

/* NULL on failure. */
static struct abi_hold *hold_type(struct abi_held *held, const struct abi_section *section,
                                  sl_count count, struct sl_datatype *type)
{
    struct sl_datatype *made;
    if ((held->failure = abi_section_type(section, count, type, &made)))
        return NULL;
    struct abi_hold *hold = sl_alloc(sizeof *hold);
    *hold = (struct abi_hold){.next = held->first,
                              .type = made,
                              .base = section->base,
                              .element_bytes = section->element_bytes};
    return held->first = hold;
}

static void release(struct abi_hold *hold)
{
    for (struct abi_hold *next; hold; hold = next) {
        next = hold->next;
        sl_type_free(&hold->type);
        free(hold->copy);
        free(hold);
    }
}

static void fit(struct abi_held *held, const char *name, const struct abi_section *section,
                struct abi_message *message)
{
    struct sl_datatype *type = abi_find(&abi_datatype_kind, ABI_BITS(message->type));
    if (!type || !type->committed || type->size == 0 || message->count <= 0)
        return;
    sl_count lowest, bytes;
    sl_datatype_span(type, message->count, &lowest, &bytes);
    if (lowest < 0 || bytes > bytes_of(section) - lowest) {
        held->failure =
            sl_fail(SL_ERR_COUNT, "%s is a section of %lld bytes, and %lld of %s reach outside it",
                    name, (long long)bytes_of(section), message->count, type->name);
    } else if (hold_type(held, section, message->count, type)) {
        message->count = 1;
        message->type = abi_datatype_out(held->first->type);
    }
}

void abi_section_fit(struct abi_held *held, const char *name, const struct abi_section *section,
                     struct abi_message *message)
{
    sl_engine_enter();
    if (!held->failure && !(held->failure = abi_require_running()))
        fit(held, name, section, message);
    sl_engine_leave();
}

static void copy_in(const struct abi_hold *hold)
{
    sl_datatype_pack(hold->type, hold->base, 0, hold->copy, hold->type->size);
    if (hold->unchanged)
        memcpy(hold->unchanged, hold->copy, (size_t)hold->type->size);
}

/* While an operation is under way, the program or a receive may use the elements that it does not
 * touch, so only those that it has changed go back. */
static void copy_changes_out(const struct abi_hold *hold)
{
    sl_count size = hold->type->size, step = hold->element_bytes;
    for (sl_count start = 0, end = 0; start < size; start = end += step) {
        while (end < size && memcmp(hold->copy + end, hold->unchanged + end, (size_t)step) != 0)
            end += step;
        if (end > start)
            sl_datatype_unpack(hold->type, hold->base, start, hold->copy + start, end - start);
    }
}

static void copy_all_out(const struct abi_hold *hold)
{
    for (; hold; hold = hold->next)
        if (hold->use == ABI_WRITTEN)
            copy_changes_out(hold);
}

static void *copy(struct abi_held *held, const struct abi_section *section, enum abi_use use)
{
    sl_count bytes = bytes_of(section);
    struct abi_hold *hold = hold_type(held, section, bytes, SL_BYTE);
    if (!hold)
        return NULL;
    hold->copy = malloc((size_t)bytes * (use == ABI_WRITTEN ? 2 : 1));
    if (!hold->copy) {
        held->failure = sl_fail(SL_ERR_NO_MEM, "there is no room to copy a section of %lld bytes",
                                (long long)bytes);
        return NULL;
    }
    hold->use = use;
    hold->unchanged = use == ABI_WRITTEN ? hold->copy + bytes : NULL;
    copy_in(hold);
    return hold->copy;
}

void *abi_section_copy(struct abi_held *held, const struct abi_section *section, enum abi_use use)
{
    void *address = NULL;
    sl_engine_enter();
    if (!held->failure && !(held->failure = abi_require_running()))
        address = copy(held, section, use);
    sl_engine_leave();
    return address;
}

void abi_refuse_gaps(struct abi_held *held, const char *name)
{
    held->failure =
        sl_fail(SL_ERR_BUFFER, "%s must be contiguous, but is a section with gaps", name);
}

/* Stands in for the class of a collective that works on copies, and keeps those up to date. */
struct escort {
    struct sl_task_class class;
    const struct sl_task_class *inner;
    struct abi_hold *holds;
    bool is_delivered;
};

static struct escort *escort_of(const struct sl_request *task)
{
    return SL_CONTAINER_OF(task->task.class, struct escort, class);
}

static sl_status start(struct sl_request *task)
{
    struct escort *escort = escort_of(task);
    for (const struct abi_hold *hold = escort->holds; hold; hold = hold->next)
        copy_in(hold);
    escort->is_delivered = false;
    return escort->inner->start(task);
}

static sl_status report(struct sl_request *task)
{
    struct escort *escort = escort_of(task);
    if (!escort->is_delivered)
        copy_all_out(escort->holds);
    escort->is_delivered = true;
    return escort->inner->report(task);
}

static sl_status destroy(struct sl_request *task)
{
    struct escort *escort = escort_of(task);
    task->task.class = escort->inner;
    release(escort->holds);
    free(escort);
    return task->task.class->destroy(task);
}

static void escort_task(struct sl_request *task, struct abi_hold *holds)
{
    struct escort *escort = sl_alloc(sizeof *escort);
    *escort = (struct escort){*task->task.class, task->task.class, holds, false};
    escort->class.start = task->persistent ? start : NULL;
    escort->class.report = report;
    escort->class.destroy = destroy;
    task->task.class = &escort->class;
}

int abi_sections_let_go(struct abi_held *held, int error, const char *call,
                        enum sl_object_kind kind, int handle, const MPI_Request *request)
{
    static abi_blame *const blames[] = {[SL_COMM_OBJECT] = abi_blame_comm,
                                        [SL_FILE_OBJECT] = abi_blame_file,
                                        [SL_SESSION_OBJECT] = abi_blame_session,
                                        [SL_WIN_OBJECT] = abi_blame_win};
    sl_engine_enter();
    bool has_begun = !held->failure && error == MPI_SUCCESS;
    /* Only collectives have both a request and copies. Any other request holds its own types. */
    if (request && has_begun && held->first->copy) {
        escort_task(abi_find(&abi_request_kind, ABI_BITS(*request)), held->first);
    } else {
        if (!request && !held->failure)
            copy_all_out(held->first);
        release(held->first);
    }
    sl_engine_leave();
    return held->failure ? abi_raise(call, held->failure, blames[kind], ABI_BITS(handle)) : error;
}
