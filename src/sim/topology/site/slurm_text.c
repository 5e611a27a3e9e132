#include "sim/topology/site/slurm_text.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define INCLUDE "include "

enum { DEEPEST_INCLUDE = 32 };

struct sim_included {
    struct sim_lines lines;
    char *path;
    struct sim_included *earlier;
};

/* Drops comments, and joins the next line to one that ends with a backslash. */
static char *next_statement(struct sim_lines *lines, int *number)
{
    char *statement = sim_lines_next(lines), *end = statement;
    *number = lines->number;
    for (char *line = statement; line; line = sim_lines_next(lines)) {
        size_t length = strcspn(line, "#");
        while (length > 0 && line[length - 1] == ' ')
            length--;
        bool goes_on = length > 0 && line[length - 1] == '\\';
        memmove(end, line, length - goes_on);
        end += length - goes_on;
        *end = '\0';
        if (!goes_on)
            break;
        /* The line's indent is gone, and may have been all that parted two settings. */
        if (lines->next[0] == ' ' || lines->next[0] == '\t')
            *end++ = ' ';
    }
    return statement;
}

char *sim_slurm_trim(char *value)
{
    char *end = value + strlen(value);
    while (end > value && strchr(" \"", end[-1]))
        *--end = '\0';
    return value + strspn(value, " \"");
}

/* Slurm looks beside slurm.conf, which is where topology.conf lies. */
static char *path_of(const char *name, const char *first_path)
{
    const char *slash = strrchr(first_path, '/');
    int folder_length = slash && *name != '/' ? (int)(slash + 1 - first_path) : 0;
    return sl_format("%.*s%s", folder_length, first_path, name);
}

/* A second reading could only repeat switches, or never end. */
static sl_status refuse_repeat(struct sim_slurm_text *text, const char *path)
{
    char *whole = realpath(path, NULL);
    bool is_repeat = whole && json_object_get(text->paths, whole);
    if (whole)
        json_object_set_new_nocheck(text->paths, whole, json_true());
    free(whole);
    return is_repeat ? sl_fail(SL_ERR_ARG, "%.100s has been read already", path) : SL_OK;
}

static sl_status open_included(struct sim_slurm_text *text, const struct sim_lines *first,
                               const char *name, int depth)
{
    if (!first->is_file)
        return sl_fail(SL_ERR_ARG, "only a file can include another");
    if (depth == DEEPEST_INCLUDE)
        return sl_fail(SL_ERR_ARG, "files may include each other only %d deep", DEEPEST_INCLUDE);
    if (strstr(name, "%c"))
        return sl_fail(SL_ERR_ARG, "only slurm.conf knows what %%c stands for; write the cluster's "
                                   "name there, or save `scontrol show topology`");
    struct sim_included *file = sl_alloc(sizeof *file);
    *file = (struct sim_included){.path = path_of(name, first->origin), .earlier = text->included};
    text->included = file;
    sl_status status = refuse_repeat(text, file->path);
    return status == SL_OK ? sim_lines_open(&file->lines, file->path) : status;
}

static sl_status read_file(struct sim_slurm_text *text, const struct sim_lines *first,
                           struct sim_lines *lines, int depth)
{
    int line = 0;
    for (char *statement; (statement = next_statement(lines, &line));) {
        bool includes = strncasecmp(statement, INCLUDE, strlen(INCLUDE)) == 0;
        sl_status status =
            includes
                ? open_included(text, first, sim_slurm_trim(statement + strlen(INCLUDE)), depth)
                : text->take(text->context, statement, (struct sim_spot){lines, line});
        if (status != SL_OK)
            return sim_lines_fail(lines, line, "%s", sl_failure_text());
        if (includes && read_file(text, first, &text->included->lines, depth + 1) != SL_OK)
            return SL_ERR_ARG;
    }
    return SL_OK;
}

sl_status sim_slurm_text_read(struct sim_slurm_text *text, struct sim_lines *lines)
{
    text->paths = json_object();
    if (lines->is_file)
        refuse_repeat(text, lines->origin);
    return read_file(text, lines, lines, 0);
}

void sim_slurm_text_destroy(struct sim_slurm_text *text)
{
    for (struct sim_included *file; (file = text->included);) {
        text->included = file->earlier;
        sim_lines_close(&file->lines);
        free(file->path);
        free(file);
    }
    json_decref(text->paths);
}
