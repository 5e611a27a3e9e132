#include "inspect/nearby.h"

#include "base/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct visitor {
    void (*visit)(void *context, const struct sl_nearby_rank *rank);
    void *context;
};

static void look_on_shelf(pid_t pid, int shelf, const struct visitor *visitor)
{
    off_t bytes = lseek(shelf, 0, SEEK_END);
    for (struct sl_slot slot = {shelf, 0}; sl_slot_start(slot) < bytes; slot.number++) {
        const struct sl_logbook *start = sl_slot_holder(slot) == pid ? sl_slot_glance(slot) : NULL;
        if (start)
            visitor->visit(visitor->context,
                           &(struct sl_nearby_rank){pid, start->job_id, start->rank, slot});
    }
}

static bool is_shelf(int folder, const char *name)
{
    static const char EXPECTED[] = "/memfd:" SL_SHELF_NAME " (deleted)";
    char target[sizeof EXPECTED] = "";
    return readlinkat(folder, name, target, sizeof target) == sizeof EXPECTED - 1 &&
           strcmp(target, EXPECTED) == 0;
}

/* Root could look into any process, but means its own jobs. */
static void look_in_process(pid_t pid, const struct visitor *visitor)
{
    char path[sizeof "/proc/2147483647/fd"];
    snprintf(path, sizeof path, "/proc/%d/fd", pid);
    struct stat folder;
    DIR *files = stat(path, &folder) == 0 && folder.st_uid == geteuid() ? opendir(path) : NULL;
    if (!files)
        return;
    for (const struct dirent *entry; (entry = readdir(files));) {
        if (!is_shelf(dirfd(files), entry->d_name))
            continue;
        int shelf = openat(dirfd(files), entry->d_name, O_RDONLY | O_CLOEXEC);
        if (shelf >= 0) {
            look_on_shelf(pid, shelf, visitor);
            close(shelf);
        }
    }
    closedir(files);
}

void sl_nearby_visit(void (*visit)(void *context, const struct sl_nearby_rank *rank), void *context)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        int64_t pid;
        if (sl_parse_integer(entry->d_name, 1, INT_MAX, &pid) && pid != getpid())
            look_in_process((pid_t)pid, &(struct visitor){visit, context});
    }
    closedir(processes);
}

struct reading {
    uint64_t job_id;
    struct sl_inbox *inbox;
    int count;
};

static void read_if_of_job(void *context, const struct sl_nearby_rank *rank)
{
    struct reading *reading = context;
    if (rank->job_id != reading->job_id)
        return;
    sl_inbox_take_slot(reading->inbox, rank->slot);
    reading->count++;
}

int sl_nearby_read(uint64_t job_id, struct sl_inbox *inbox)
{
    struct reading reading = {job_id, inbox, 0};
    sl_nearby_visit(read_if_of_job, &reading);
    return reading.count;
}
