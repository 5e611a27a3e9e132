#include "sim/base/inputs.h"
#include "sim/trace/building.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* It stops after a NUL, which the parser then finds. */
static sl_status read_goal(struct sim_builder *builder, const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return sl_fail_errno("cannot read it");
    sim_note_input(path);
    char *text = NULL;
    ssize_t length = getdelim(&text, &(size_t){0}, '\0', file);
    sl_status status = length >= 0  ? sim_goal_parse(builder, text, (size_t)length)
                       : feof(file) ? sl_fail(SL_ERR_OTHER, "it is empty")
                                    : sl_fail_errno("cannot read it");
    free(text);
    fclose(file);
    return status;
}

static sl_status read_archive(struct sim_builder *builder, const char *directory)
{
    char *anchor = sl_format("%s/traces.otf2", directory);
    sl_status status =
        access(anchor, F_OK) == 0
            ? sim_otf2_read(builder, anchor)
            : sl_fail(SL_ERR_OTHER, "it has no traces.otf2, which a traced job writes as it ends");
    free(anchor);
    return status;
}

static sl_status read_job(struct sim_trace *trace, const char *path)
{
    enum { SHOWN_BYTES = 80 };
    struct sim_builder builder = sim_builder_open(trace, path);
    const char *ending = strrchr(path, '.');
    struct stat facts;
    sl_status status = stat(path, &facts) != 0                  ? sl_fail_errno("cannot read it")
                       : S_ISDIR(facts.st_mode)                 ? read_archive(&builder, path)
                       : ending && strcmp(ending, ".otf2") == 0 ? sim_otf2_read(&builder, path)
                                                                : read_goal(&builder, path);
    sim_builder_close(&builder);
    size_t cut = SL_MAX(strlen(path), SHOWN_BYTES) - SHOWN_BYTES;
    return sim_fail_at(status, "trace '%s%s'", cut ? "..." : "", path + cut);
}

sl_status sim_trace_read(const char *paths, struct sim_trace **out)
{
    struct sim_trace *trace = sl_alloc_zeroed(1, sizeof *trace);
    char *copy = sl_copy_text(paths);
    const char *separators = access(paths, F_OK) == 0 ? "" : ",";
    sl_status status = SL_OK;
    for (char *rest = copy; rest && status == SL_OK;)
        status = read_job(trace, strsep(&rest, separators));
    free(copy);
    if (status == SL_OK)
        *out = trace;
    else
        sim_trace_free(trace);
    return status;
}

void sim_trace_free(struct sim_trace *trace)
{
    if (!trace)
        return;
    for (size_t i = 0; i < trace->jobs.count; i++)
        free(trace->jobs.items[i].path);
    free(trace->jobs.items);
    free(trace->rank_ops);
    free(trace->ops.items);
    free(trace->edges.items);
    free(trace->parts.items);
    free(trace->blocks.items);
    free(trace->groups.items);
    free(trace->members.items);
    free(trace->unended_receives.items);
    free(trace);
}
