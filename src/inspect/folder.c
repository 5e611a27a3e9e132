#include "inspect/folder.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_FORMAT "failure-%016" PRIx64 ".json"
#define NAME_PATTERN "failure-????????????????.json"

enum { NAME_BYTES = sizeof NAME_PATTERN, FOLDER_BYTES = PATH_MAX - NAME_BYTES - 1, DIGITS = 6 };

struct listing {
    struct entry {
        int64_t written_ns;
        char name[NAME_BYTES];
    } * entries;
    size_t count;
};

static bool is_automatic(const char *setting)
{
    return sl_names_no_file(setting) ||
           sl_find_word(setting, (const char *const[]){"auto", NULL}) >= 0;
}

static sl_status find_folder(const char *setting, char folder[FOLDER_BYTES])
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    int length;
    if (!is_automatic(setting))
        length = snprintf(folder, FOLDER_BYTES, "%s", setting);
    else if (state && *state == '/')
        length = snprintf(folder, FOLDER_BYTES, "%s/sluice", state);
    else if (home && *home)
        length = snprintf(folder, FOLDER_BYTES, "%s/.local/state/sluice", home);
    else
        return sl_fail(SL_ERR_OTHER, "HOME is not set");
    return length < FOLDER_BYTES ? SL_OK : sl_fail(SL_ERR_OTHER, "the folder's name is too long");
}

static int compare_newest_first(const void *a, const void *b)
{
    const struct entry *one = a, *other = b;
    return (one->written_ns < other->written_ns) - (one->written_ns > other->written_ns);
}

/* Others may share the folder, and put anything there. */
static struct listing list_records(const char *folder)
{
    struct listing listing = {0};
    DIR *files = opendir(folder);
    if (!files)
        return listing;
    size_t room = 0;
    for (const struct dirent *found; (found = readdir(files));) {
        struct stat file;
        if (fnmatch(NAME_PATTERN, found->d_name, 0) != 0 ||
            fstatat(dirfd(files), found->d_name, &file, 0) != 0 || !S_ISREG(file.st_mode) ||
            faccessat(dirfd(files), found->d_name, R_OK, 0) != 0)
            continue;
        if (listing.count == room) {
            room = 2 * room + SL_KEPT_RECORDS;
            listing.entries = sl_resize(listing.entries, room, sizeof *listing.entries);
        }
        struct entry *entry = &listing.entries[listing.count++];
        entry->written_ns = sl_ns_of(file.st_mtim);
        memcpy(entry->name, found->d_name, NAME_BYTES);
    }
    closedir(files);
    if (listing.count > 0)
        qsort(listing.entries, listing.count, sizeof *listing.entries, compare_newest_first);
    return listing;
}

static void delete_old_records(const char *folder)
{
    struct listing listing = list_records(folder);
    for (size_t i = SL_KEPT_RECORDS; i < listing.count; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, listing.entries[i].name);
        unlink(path);
    }
    free(listing.entries);
}

bool sl_folder_has_record(const char *setting, uint64_t job_id)
{
    char folder[FOLDER_BYTES], path[PATH_MAX];
    if (find_folder(setting, folder) != SL_OK)
        return false;
    snprintf(path, sizeof path, "%s/" NAME_FORMAT, folder, job_id);
    return access(path, F_OK) == 0;
}

/* Takes the descriptor. */
static bool write_record(int fd, const json_t *record)
{
    FILE *file = fdopen(fd, "w");
    if (!file) {
        close(fd);
        return false;
    }
    bool is_written = json_dumpf(record, file, JSON_INDENT(1) | JSON_REAL_PRECISION(DIGITS)) == 0 &&
                      fputc('\n', file) != EOF;
    return fclose(file) == 0 && is_written;
}

sl_status sl_folder_add(const char *setting, uint64_t job_id, const json_t *record,
                        char path[PATH_MAX])
{
    char folder[FOLDER_BYTES];
    sl_status status = find_folder(setting, folder);
    if (status == SL_OK)
        status = sl_make_folders(folder, S_IRWXU);
    if (status != SL_OK)
        return status;
    snprintf(path, PATH_MAX, "%s/" NAME_FORMAT, folder, job_id);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0 && errno == EEXIST)
        return sl_fail(SL_ERR_FILE_EXISTS, "%.160s exists", path);
    if (fd < 0 || !write_record(fd, record)) {
        status = sl_fail_errno("cannot write in %.160s", folder);
        if (fd >= 0)
            unlink(path);
        return status;
    }
    if (is_automatic(setting))
        delete_old_records(folder);
    return SL_OK;
}

sl_status sl_folder_newest(const char *setting, char path[PATH_MAX])
{
    char folder[FOLDER_BYTES];
    sl_status status = find_folder(setting, folder);
    if (status != SL_OK)
        return status;
    struct listing listing = list_records(folder);
    if (listing.count == 0)
        return sl_fail(SL_ERR_OTHER, "%.160s holds no failure record", folder);
    snprintf(path, PATH_MAX, "%s/%s", folder, listing.entries[0].name);
    free(listing.entries);
    return SL_OK;
}
