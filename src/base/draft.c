#include "base/draft.h"

#include "base/clock.h"
#include "base/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct draft {
    char *target;
    char *name;  /* NULL if the target cannot be replaced. */
    mode_t mode; /* The target's, or zero if there is none. */
};

static sl_status fail(const char *path)
{
    return sl_fail_errno("cannot write %.160s", path);
}

/* realpath needs the file to be there. */
static char *follow_to_new_file(const char *link)
{
    FILE *file = fopen(link, "ae");
    if (!file)
        return NULL;
    fclose(file);
    char *real = realpath(link, NULL);
    if (real)
        unlink(real);
    return real;
}

static sl_status plan(struct draft *draft, const char *path)
{
    *draft = (struct draft){0};
    if (!*path)
        return sl_fail(SL_ERR_ARG, "cannot write a file whose name is empty");
    struct stat old;
    char *real = realpath(path, NULL);
    bool is_link_to_nothing = !real && lstat(path, &old) == 0 && stat(path, &old) != 0;
    if (is_link_to_nothing && !(real = follow_to_new_file(path)))
        return fail(path);
    draft->target = real ? real : sl_copy_text(path);
    if (stat(path, &old) == 0)
        draft->mode = old.st_mode;
    if (!draft->mode || S_ISREG(draft->mode))
        draft->name = sl_format("%s.%" PRIx64, draft->target, (uint64_t)sl_now_ns());
    errno = EISDIR;
    return S_ISDIR(draft->mode) || (draft->mode && access(path, W_OK) != 0) ? fail(path) : SL_OK;
}

static void forget(struct draft *draft)
{
    free(draft->target);
    free(draft->name);
}

static bool write_out(const struct draft *draft, void (*print)(FILE *, const void *),
                      const void *data, bool is_final)
{
    FILE *file = draft->name ? fopen(draft->name, "wxe") : fopen(draft->target, "we");
    if (!file)
        return false;
    if (S_ISREG(draft->mode))
        fchmod(fileno(file), draft->mode & ACCESSPERMS);
    print(file, data);
    bool is_written = fflush(file) == 0 && !ferror(file);
    if (is_written && is_final && draft->name)
        is_written = fsync(fileno(file)) == 0 && rename(draft->name, draft->target) == 0;
    int cause = errno;
    fclose(file);
    if (draft->name && !(is_written && is_final))
        unlink(draft->name);
    errno = cause;
    return is_written;
}

sl_status sl_draft_write(const char *path, void (*print)(FILE *file, const void *data),
                         const void *data)
{
    struct draft draft;
    sl_status status = plan(&draft, path);
    if (status == SL_OK && !write_out(&draft, print, data, true))
        status = fail(path);
    forget(&draft);
    return status;
}

static void print_a_byte(FILE *file, const void *data SL_UNUSED)
{
    fputc('\n', file);
}

sl_status sl_draft_try(const char *path)
{
    struct draft draft;
    sl_status status = plan(&draft, path);
    if (status == SL_OK && draft.name && !write_out(&draft, print_a_byte, NULL, false))
        status = fail(path);
    forget(&draft);
    return status;
}
