#include "edge_list.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LINE_BYTES = 4096, MOST_FIELDS = 64 };

struct row {
    int count;
    char *fields[MOST_FIELDS];
};

__attribute__((format(printf, 2, 3))) static bool fail(struct edge_list *list, const char *format,
                                                       ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(list->error, sizeof list->error, format, arguments);
    va_end(arguments);
    return false;
}

/* Gives a line without its end, which is LF, CRLF or CR. Only a comment may be cut short. */
static bool read_line(struct edge_list *list, char line[LINE_BYTES])
{
    int length = 0, c = getc_unlocked(list->file);
    if (c == EOF && !ferror(list->file))
        return false;
    list->line++;
    for (bool in_comment = false; c != EOF && c != '\n' && c != '\r';
         c = getc_unlocked(list->file)) {
        if (iscntrl(c) && !isspace(c))
            return fail(list, "this is not plain text: unpack the file, or save it as UTF-8");
        in_comment |= c == '#';
        if (!in_comment && length == LINE_BYTES - 1)
            return fail(list, "the line is longer than %d bytes", LINE_BYTES - 1);
        if (length < LINE_BYTES - 1)
            line[length++] = (char)c;
    }
    if (c == '\r' && (c = getc_unlocked(list->file)) != '\n')
        ungetc(c, list->file);
    line[length] = '\0';
    return !ferror(list->file) || fail(list, "%s", strerror(errno));
}

static char *trim(char *text, const char *unwanted)
{
    text += strspn(text, unwanted);
    for (char *end = text + strlen(text); end > text && strchr(unwanted, end[-1]);)
        *--end = '\0';
    return text;
}

/* Only the strongest separator in the line counts, so that "1,234;5" is refused, not misread. */
static struct row split(char *line)
{
    line = trim(line, " \t\f\v");
    const char *candidate = ";|\t, ";
    while (candidate[1] && !strchr(line, *candidate))
        candidate++;
    const char separator[] = {*candidate, '\0'};
    struct row row = {0};
    while (line && row.count < MOST_FIELDS) {
        char *field = trim(strsep(&line, separator), " \t\",");
        if (*field || !isblank(*separator))
            row.fields[row.count++] = field;
    }
    return row;
}

static int first_filled(const struct row *row)
{
    int column = 0;
    while (column < row->count && !*row->fields[column])
        column++;
    return column;
}

static bool looks_like_a_number(const char *field)
{
    return isdigit((unsigned char)field[strspn(field, "+-.")]);
}

/* A word and a number could as well be a damaged edge. */
static bool is_heading(const struct row *row)
{
    return !looks_like_a_number(row->fields[first_filled(row)]) &&
           !(row->count == 2 && looks_like_a_number(row->fields[1]));
}

/* The first column whose name starts with one of these words, or -1. */
static int find_column(const struct row *row, const char *const *words)
{
    for (; *words; words++)
        for (int column = 0; column < row->count; column++)
            if (strncasecmp(row->fields[column], *words, strlen(*words)) == 0)
                return column;
    return -1;
}

/* The last heading that names both ends of an edge counts. */
static void read_heading(struct edge_list *list, const struct row *row)
{
    int source = find_column(row, (const char *[]){"source", "src", "from", NULL});
    int target = find_column(row, (const char *[]){"target", "dst", "dest", "to", NULL});
    if (source < 0 || target < 0)
        return;
    list->named_count = row->count;
    list->source_column = source;
    list->target_column = target;
}

/* Cuts the comment off a line. SNAP's heading is one, and a spreadsheet's error looks like one. */
static bool cut_comment(struct edge_list *list, char *line)
{
    char *comment = strchr(line, '#');
    if (!comment)
        return true;
    *comment++ = '\0';
    int word = (int)strspn(comment, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    if (strncmp(comment, "N/A", 3) == 0 || (word > 2 && strspn(comment + word, "!?") > 0))
        return fail(list, "'#%.*s' is a spreadsheet's error, not a page", word, comment);
    /* If the columns have been moved, the mark is within the heading. */
    if (list->column_count == 0 && !strpbrk(line, "0123456789")) {
        char unmarked[LINE_BYTES];
        memcpy(stpcpy(unmarked, line), comment, strlen(comment) + 1);
        struct row row = split(unmarked);
        read_heading(list, &row);
    }
    return true;
}

static void fix_columns(struct edge_list *list, const struct row *row)
{
    if (row->count != list->named_count) {
        list->source_column = first_filled(row);
        list->target_column = list->source_column + 1;
    }
    list->column_count = row->count;
    for (int column = 0; column < row->count; column++)
        list->has_other_columns |=
            *row->fields[column] && column != list->source_column && column != list->target_column;
}

static bool read_page(struct edge_list *list, const struct row *row, int column, int64_t *page)
{
    if (column >= row->count || !*row->fields[column])
        return fail(list, "an edge needs two pages, but column %d is empty", column + 1);
    char *end;
    errno = 0;
    *page = strtoll(row->fields[column], &end, 10);
    /* Tables of floating-point numbers write 7 as 7.0. But 7.000 could be seven thousand. */
    if (end > row->fields[column] && strcmp(end, ".0") == 0)
        end += 2;
    if (*end || errno || *page < 0)
        return fail(list, "'%.40s' is not a page: that is a whole number from 0 to 2^63 - 1",
                    row->fields[column]);
    return true;
}

bool read_edge(struct edge_list *list, struct edge *edge)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF", matrix_banner[] = "%%MatrixMarket";
    char line[LINE_BYTES];
    while (read_line(list, line)) {
        char *text = line + (list->line == 1 ? strspn(line, byte_order_mark) : 0);
        if (strncasecmp(text, matrix_banner, strlen(matrix_banner)) == 0)
            return fail(list, "this is a Matrix Market file, not a list of edges");
        if (!cut_comment(list, text))
            return false;
        struct row row = split(text);
        int first = first_filled(&row);
        if (first >= row.count || *row.fields[first] == '%')
            continue;
        if (list->column_count == 0 && is_heading(&row)) {
            read_heading(list, &row);
            continue;
        }
        if (list->column_count == 0)
            fix_columns(list, &row);
        if (!read_page(list, &row, list->source_column, &edge->source) ||
            !read_page(list, &row, list->target_column, &edge->target))
            return false;
        return row.count == list->column_count ||
               fail(list, "the line has %d columns, but the first edge has %d", row.count,
                    list->column_count);
    }
    return false;
}
