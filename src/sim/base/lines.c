#include "sim/base/lines.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "sim/base/inputs.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static sl_status refuse_length(const char *origin)
{
    return sl_fail(SL_ERR_ARG, "%.150s is too large: the limit is %d MiB", origin,
                   SIM_MOST_TEXT_BYTES / SL_MIB);
}

sl_status sim_lines_copy(struct sim_lines *lines, const char *origin, const char *bytes,
                         size_t length)
{
    *lines = (struct sim_lines){.origin = origin};
    if (length > SIM_MOST_TEXT_BYTES)
        return refuse_length(origin);
    if (memchr(bytes, '\0', length))
        return sl_fail(SL_ERR_ARG, "%.150s is not plain text; save it as UTF-8", origin);
    lines->text = lines->next = memcpy(sl_alloc_zeroed(length + 1, 1), bytes, length);
    return SL_OK;
}

static sl_status read_all(struct sim_lines *lines, FILE *file)
{
    struct stat facts;
    if (fstat(fileno(file), &facts) == 0 && facts.st_size > SIM_MOST_TEXT_BYTES)
        return refuse_length(lines->origin);
    /* A pipe has no size. Pages that are never touched cost nothing. */
    char *bytes = sl_alloc(SIM_MOST_TEXT_BYTES + 1);
    size_t length = fread(bytes, 1, SIM_MOST_TEXT_BYTES + 1, file);
    sl_status status =
        ferror(file) ? sl_fail(SL_ERR_ARG, "cannot read %.150s: %s", lines->origin, strerror(errno))
                     : sim_lines_copy(lines, lines->origin, bytes, length);
    free(bytes);
    return status;
}

sl_status sim_lines_open(struct sim_lines *lines, const char *path)
{
    *lines = (struct sim_lines){.origin = path};
    FILE *file = fopen(path, "re");
    if (!file)
        return sl_fail(SL_ERR_ARG, "cannot read %.150s: %s", path, strerror(errno));
    sim_note_input(path);
    sl_status status = read_all(lines, file);
    fclose(file);
    lines->is_file = true;
    return status;
}

void sim_lines_close(struct sim_lines *lines)
{
    free(lines->text);
    lines->text = lines->next = NULL;
}

static void blank_out(char *line, const char *unseen)
{
    while ((line = strstr(line, unseen)))
        memset(line, ' ', strlen(unseen));
}

char *sim_lines_next(struct sim_lines *lines)
{
    char *line = lines->next;
    if (!line || !*line)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    lines->next = end + (*end != '\0') + (strncmp(end, "\r\n", 2) == 0);
    lines->number++;
    *end = '\0';
    blank_out(line, SL_BYTE_ORDER_MARK);
    blank_out(line, SL_NO_BREAK_SPACE);
    /* Besides tabs, this keeps a terminal's escapes out of messages and names. */
    for (char *letter = line; letter < end; letter++)
        if ((unsigned char)*letter < ' ')
            *letter = ' ';
    while (end > line && end[-1] == ' ')
        *--end = '\0';
    return line + strspn(line, " ");
}

sl_status sim_lines_fail(const struct sim_lines *lines, int number, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = sl_vformat(format, arguments);
    va_end(arguments);
    sl_fail(SL_ERR_ARG, "%.100s, line %d: %s", lines->origin, number, cause);
    free(cause);
    return SL_ERR_ARG;
}
