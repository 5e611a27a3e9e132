/* A command's figures as text or JSON, and the options that choose among its outputs. */
#include "base/draft.h"
#include "sim/base/inputs.h"
#include "sim/command/command.h"

#include <string.h>

enum { DIGITS = 9, KEY_WIDTH = 22 };

void sim_print_json(const char *name, int version, json_t *object)
{
    json_t *document = json_pack("{s:s+, s:i}", "format", "sluice-sim-", name, "version", version);
    json_object_update(document, object);
    sim_progress_erase();
    json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(DIGITS));
    putchar('\n');
    json_decref(document);
}

static void print_value(const json_t *value, int width)
{
    double real = json_real_value(value);
    if (json_is_string(value))
        printf("%*s", width, json_string_value(value));
    else if (json_is_integer(value))
        printf("%*" JSON_INTEGER_FORMAT, width, json_integer_value(value));
    else if (json_is_real(value))
        printf(real >= 1000 ? "%*.0f" : "%*.4g", width, real);
    else
        printf("%*s", width, json_is_boolean(value) ? json_is_true(value) ? "yes" : "no" : "-");
}

static void print_table(json_t *rows)
{
    const char *key;
    json_t *value, *first = json_array_get(rows, 0);
    json_object_foreach(first, key, value) printf("  %10s", key);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        putchar('\n');
        json_object_foreach(first, key, value)
        {
            fputs("  ", stdout);
            print_value(json_object_get(json_array_get(rows, i), key),
                        SL_MAX(10, (int)strlen(key)));
        }
    }
}

void sim_print_figures(json_t *object)
{
    const char *key;
    json_t *value;
    sim_progress_erase();
    json_object_foreach(object, key, value)
    {
        if (json_is_array(value)) {
            printf("%s\n", key);
            print_table(value);
        } else {
            printf("%-*s ", KEY_WIDTH, key);
            print_value(value, 0);
        }
        putchar('\n');
    }
}

const struct sim_option sim_output_options[] = {
    {"json", NULL, SIM_FLAG, offsetof(struct sim_outputs, is_json),
     .help = "print the figures as JSON"},
    {"report", "FILE", SIM_TEXT, offsetof(struct sim_outputs, page),
     .help = "also draw them in a web page"},
    {0}};

static bool is_writer(struct sim_venue venue)
{
    return !venue.peers || venue.peers->rank == 0;
}

bool sim_outputs_has_page(const struct sim_outputs *outputs, struct sim_venue venue)
{
    return outputs->page && is_writer(venue);
}

static sl_status try_output(const char *path)
{
    if (sim_is_input(path))
        return sl_fail(SL_ERR_ARG, "%.160s is an input too; name another file to write", path);
    return sl_draft_try(path);
}

sl_status sim_check_output(const char *path, struct sim_venue venue)
{
    return sim_agree(venue.peers, path && is_writer(venue) ? try_output(path) : SL_OK);
}

void sim_outputs_print(const struct sim_outputs *outputs, const char *name, int version,
                       json_t *figures)
{
    if (outputs->is_json)
        sim_print_json(name, version, figures);
    else
        sim_print_figures(figures);
}
