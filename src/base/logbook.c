#include "base/logbook.h"

#include "base/clock.h"
#include "base/loaded.h"
#include "base/scribe.h"
#include "base/settings.h"
#include "base/shelf.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

struct sl_logbook sl_logbook;
void (*sl_logbook_refresh)(void);

static atomic_bool must_call_scribe;

/* A child of fork gets a copy: what it does is no part of the rank's story. */
static void make_private(void)
{
    must_call_scribe = false;
    void *copy =
        mmap(NULL, sizeof sl_logbook, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED)
        return;
    memcpy(copy, &sl_logbook, offsetof(struct sl_logbook, failure));
    mremap(copy, sizeof sl_logbook, sizeof sl_logbook, MREMAP_MAYMOVE | MREMAP_FIXED, &sl_logbook);
}

/* Before MPI_Init, nothing is written from the snapshot on, but for the event of an error. */
static bool move_to(struct sl_slot slot)
{
    ssize_t written_bytes = sl_logbook.now.event_count ? offsetof(struct sl_logbook, traffic)
                                                       : offsetof(struct sl_logbook, now.snapshot);
    return pwrite(slot.shelf, &sl_logbook, (size_t)written_bytes, sl_slot_start(slot)) ==
               written_bytes &&
           mmap(&sl_logbook, sizeof sl_logbook, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                slot.shelf, sl_slot_start(slot)) != MAP_FAILED &&
           pthread_atfork(NULL, NULL, make_private) == 0;
}

/* The slot's descriptor stays open: it holds the lock, and leads tools here. A rank that gets no
 * slot keeps its logbook to itself. */
static void publish(bool launcher_records)
{
    struct sl_slot slot;
    bool is_kept = sl_slot_claim(getenv(SL_TICKET_VARIABLE), &slot);
    if ((is_kept || sl_slot_create(&slot)) && move_to(slot))
        must_call_scribe = !(is_kept && launcher_records) && sl_records_are_wanted();
}

static void note_settings(void)
{
    char *next = sl_logbook.settings, *end = next + sizeof sl_logbook.settings;
    for (const struct sl_setting *setting = sl_setting_table; setting->name; setting++) {
        char value[SL_SETTING_TEXT_BYTES];
        sl_setting_format(setting, value);
        if (strlen(setting->name) + strlen(value) + sizeof "=\n" <= (size_t)(end - next))
            next = stpcpy(stpcpy(stpcpy(stpcpy(next, setting->name), "="), value), "\n");
    }
}

void sl_logbook_open(int rank, int size, bool launcher_records)
{
    if (!sl_logbook.layout)
        publish(launcher_records);
    sl_logbook.rank = rank;
    sl_logbook.size = size;
    sl_logbook.pid = getpid();
    sl_logbook.is_finalized = false;
    sl_logbook.began_ns = sl_now_ns();
    gethostname(sl_logbook.host, sizeof sl_logbook.host - 1);
    strncpy(sl_logbook.program, program_invocation_short_name, sizeof sl_logbook.program - 1);
    note_settings();
    sl_logbook_note_code(getauxval(AT_ENTRY));
    sl_logbook_note_code(sl_logbook.now.call.site);
    atomic_thread_fence(memory_order_release);
    sl_logbook.layout = SL_LOGBOOK_LAYOUT;
}

static void note_object(uintptr_t address, struct sl_logged_object *logged)
{
    struct sl_loaded_object found = sl_loaded_object_at(address);
    if (!sl_loaded_object_path(&found, logged->path, sizeof logged->path))
        return;
    logged->bias = found.bias;
    logged->start = found.start;
    logged->bytes = found.bytes;
}

void sl_logbook_note_code(uintptr_t address)
{
    for (int i = 0; address && i < SL_LOGGED_OBJECTS; i++) {
        struct sl_logged_object *object = &sl_logbook.objects[i];
        if (!object->bytes)
            note_object(address, object);
        if (!object->bytes || address - object->start < object->bytes)
            return;
    }
}

static int64_t memory_limit(void)
{
    struct rlimit space = {RLIM_INFINITY, 0}, data = space;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    rlim_t least = SL_MIN(space.rlim_cur, data.rlim_cur);
    return least > INT64_MAX ? 0 : (int64_t)least;
}

void sl_logbook_fail(enum sl_cause cause, int peer, const char *text)
{
    struct sl_logged_failure *failure = &sl_logbook.failure;
    if (!sl_logbook.layout || failure->cause != SL_NO_FAILURE)
        return;
    failure->at_ns = sl_now_ns();
    failure->peer = peer;
    failure->memory_limit = memory_limit();
    snprintf(failure->text, sizeof failure->text, "%s", text);
    sl_logbook_note_code(sl_logbook.now.call.site);
    if (sl_logbook_refresh)
        sl_logbook_refresh();
    sl_logbook.frozen = sl_logbook.now;
    atomic_thread_fence(memory_order_release);
    failure->cause = (int32_t)cause;
}

void sl_logbook_end(void)
{
    /* Without the job's number, each rank would write a record of its own. */
    if (sl_logbook.job_id && atomic_exchange(&must_call_scribe, false))
        sl_scribe_run(&(struct sl_scribe_orders){-1, sl_logbook.job_id, SL_ENDING_BY_RANK, ""});
}
