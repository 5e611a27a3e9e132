#include "report/page.h"

#include "base/draft.h"

extern const unsigned char sl_page_css[], sl_parts_js[];

enum { DUMP_FLAGS = JSON_COMPACT | JSON_REAL_PRECISION(12) };

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n<title>Sluice</title>\n";

/* In JSON a '<' can stand only within a string, where this escape means the same. Without any, no
 * string can end the script element that holds it. */
static int write_escaped(const char *text, size_t length, void *file)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '<')
            fputs("\\u003c", file);
        else
            putc_unlocked(text[i], (FILE *)file);
    }
    return 0;
}

struct page {
    const unsigned char *script;
    const json_t *data;
};

static void print_page(FILE *file, const void *argument)
{
    const struct page *page = argument;
    fprintf(file, "%s<style>\n%s</style>\n", HEAD, (const char *)sl_page_css);
    fputs("<body><noscript>This page is drawn by a script.</noscript>\n"
          "<script id=\"data\" type=\"application/json\">",
          file);
    json_dump_callback(page->data, write_escaped, file, DUMP_FLAGS);
    fprintf(file, "</script>\n<script>\n%s\n%s</script>\n</html>\n", (const char *)sl_parts_js,
            (const char *)page->script);
}

sl_status sl_page_write(const char *path, const unsigned char *script, const json_t *data)
{
    return sl_draft_write(path, print_page, &(struct page){script, data});
}

static void print_data(FILE *file, const void *data)
{
    json_dumpf(data, file, DUMP_FLAGS);
    fputc('\n', file);
}

sl_status sl_page_write_data(const char *path, const json_t *data)
{
    return sl_draft_write(path, print_data, data);
}
