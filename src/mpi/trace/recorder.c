#include "mpi/trace/recorder.h"

#include "base/call.h"
#include "base/clock.h"
#include "base/guest.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "mpi/trace/trace.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct thread {
    OTF2_EvtWriter *writer;
    int64_t last_ns;
    bool has_ended;
    uint32_t *calls; /* Those that it is in: a callback may call MPI. */
    size_t depth, most_depth;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t own_thread;
static OTF2_Archive *archive;
static bool is_recording;
static int64_t first_ns;
static struct thread **threads;
static size_t thread_count;

/* ---- OTF2's callbacks. A buffer that is denied a second chunk writes out its first. ---- */

static void *allocate_chunk(void *data SL_UNUSED, OTF2_FileType type SL_UNUSED,
                            OTF2_LocationRef location SL_UNUSED, void **chunk, uint64_t bytes)
{
    if (*chunk)
        return NULL;
    return *chunk = sl_alloc(bytes);
}

static void free_chunk(void *data SL_UNUSED, OTF2_FileType type SL_UNUSED,
                       OTF2_LocationRef location SL_UNUSED, void **chunk, bool is_final SL_UNUSED)
{
    free(*chunk);
    *chunk = NULL;
}

static OTF2_FlushType before_flush(void *data SL_UNUSED, OTF2_FileType type SL_UNUSED,
                                   OTF2_LocationRef location SL_UNUSED, void *writer SL_UNUSED,
                                   bool is_final SL_UNUSED)
{
    return OTF2_FLUSH;
}

static bool is_named(int fd, void *ending)
{
    char link[32], path[PATH_MAX];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t length = readlink(link, path, sizeof path), wanted = (ssize_t)strlen(ending);
    return length >= wanted && memcmp(path + length - wanted, ending, (size_t)wanted) == 0;
}

/* The first flush has opened the file. */
static OTF2_TimeStamp after_flush(void *data SL_UNUSED, OTF2_FileType type SL_UNUSED,
                                  OTF2_LocationRef location)
{
    char ending[48];
    snprintf(ending, sizeof ending, "/traces/%llu.evt", (unsigned long long)location);
    sl_close_on_exec_if(is_named, ending);
    return (OTF2_TimeStamp)sl_now_ns();
}

void sl_recorder_prepare(OTF2_Archive *new_archive)
{
    static const OTF2_FlushCallbacks flushing = {before_flush, after_flush};
    static const OTF2_MemoryCallbacks memory = {allocate_chunk, free_chunk};
    archive = new_archive;
    sl_otf2.Archive_SetFlushCallbacks(archive, &flushing, NULL);
    sl_otf2.Archive_SetMemoryCallbacks(archive, &memory, NULL);
}

/* ---- Threads. The caller of these holds the mutex. ---- */

static struct thread *find_thread(void)
{
    struct thread *thread = pthread_getspecific(own_thread);
    if (thread)
        return thread;
    size_t number = 0;
    while (number < thread_count && !threads[number]->has_ended)
        number++;
    if (number == thread_count) {
        threads = sl_resize(threads, ++thread_count, sizeof(struct thread *));
        threads[number] = sl_alloc_zeroed(1, sizeof *thread);
        threads[number]->writer =
            sl_otf2.Archive_GetEvtWriter(archive, sl_location_of(sl_job.rank, number));
        threads[number]->last_ns = first_ns;
    }
    threads[number]->has_ended = false;
    pthread_setspecific(own_thread, threads[number]);
    return threads[number];
}

static bool can_write(const struct thread *thread)
{
    return thread->writer && !sl_otf2_failure();
}

static void enter(struct thread *thread, uint32_t call, int64_t now_ns)
{
    if (thread->depth == thread->most_depth)
        thread->calls = sl_resize(thread->calls, ++thread->most_depth, sizeof *thread->calls);
    thread->calls[thread->depth++] = call;
    thread->last_ns = now_ns;
    if (can_write(thread))
        sl_otf2.EvtWriter_Enter(thread->writer, NULL, (OTF2_TimeStamp)now_ns, call - 1);
}

static void leave_down_to(struct thread *thread, size_t depth)
{
    for (; thread->depth > depth; thread->depth--) {
        thread->last_ns = sl_now_ns();
        if (can_write(thread))
            sl_otf2.EvtWriter_Leave(thread->writer, NULL, (OTF2_TimeStamp)thread->last_ns,
                                    thread->calls[thread->depth - 1] - 1);
    }
}

/* ---- Events. ---- */

OTF2_EvtWriter *sl_recorder_lock(enum sl_trace_time when, OTF2_TimeStamp *stamp)
{
    pthread_mutex_lock(&mutex);
    struct thread *thread = is_recording ? find_thread() : NULL;
    if (!thread || !can_write(thread))
        return NULL;
    if (when == SL_AT_PRESENT)
        thread->last_ns = sl_now_ns();
    *stamp = (OTF2_TimeStamp)thread->last_ns;
    return thread->writer;
}

void sl_recorder_unlock(void)
{
    if (is_recording && sl_otf2_failure()) {
        is_recording = false;
        sl_warn("cannot write the trace: %s; the job goes on without it", sl_otf2_failure());
    }
    pthread_mutex_unlock(&mutex);
}

void sl_trace_enter(uint32_t call)
{
    pthread_mutex_lock(&mutex);
    if (is_recording)
        enter(find_thread(), call, sl_now_ns());
    sl_recorder_unlock();
}

void sl_trace_leave(void)
{
    pthread_mutex_lock(&mutex);
    struct thread *thread = is_recording ? find_thread() : NULL;
    if (thread && thread->depth > 0)
        leave_down_to(thread, thread->depth - 1);
    sl_recorder_unlock();
}

/* ---- Starting and stopping. ---- */

static void end_thread(void *argument)
{
    struct thread *thread = argument;
    pthread_mutex_lock(&mutex);
    if (is_recording) {
        leave_down_to(thread, 0);
        thread->has_ended = true;
    }
    sl_recorder_unlock();
}

/* The child of a fork shares the files, and may have got the mutex locked. */
static void stop_in_child(void)
{
    sl_detours &= ~SL_DETOUR_TRACING;
    is_recording = false;
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

void sl_recorder_start(int64_t since_ns)
{
    pthread_key_create(&own_thread, end_thread);
    pthread_atfork(NULL, NULL, stop_in_child);
    pthread_mutex_lock(&mutex);
    is_recording = true;
    first_ns = since_ns;
    enter(find_thread(), sl_call_now().number, since_ns);
    leave_down_to(find_thread(), 0);
    sl_recorder_unlock();
    sl_detours |= SL_DETOUR_TRACING;
}

struct sl_recorded sl_recorder_stop(void)
{
    sl_detours &= ~SL_DETOUR_TRACING;
    pthread_mutex_lock(&mutex);
    is_recording = false;
    uint64_t *event_counts = sl_alloc_zeroed(thread_count, sizeof *event_counts);
    for (size_t i = 0; i < thread_count; i++) {
        leave_down_to(threads[i], 0);
        if (can_write(threads[i])) {
            sl_otf2.EvtWriter_GetNumberOfEvents(threads[i]->writer, &event_counts[i]);
            sl_otf2.Archive_CloseEvtWriter(archive, threads[i]->writer);
        }
        free(threads[i]->calls);
        free(threads[i]);
    }
    free(threads);
    threads = NULL;
    pthread_key_delete(own_thread);
    pthread_mutex_unlock(&mutex);
    return (struct sl_recorded){first_ns, sl_now_ns(), thread_count, event_counts};
}
