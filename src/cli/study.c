#include "cli/study.h"

#include "base/memory.h"
#include "base/order.h"
#include "base/text.h"
#include "cli/bench_job.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VERSION = 1, DIGITS = 6, CELL_BYTES = 160, MOST_COLUMNS = 16 };

static int job_kinds(const struct sl_study *study)
{
    return study->transports.count * study->layouts.count;
}

static const char *transport_of(const struct sl_study *study, int kind)
{
    return study->transports.values[kind / study->layouts.count];
}

static const char *layout_of(const struct sl_study *study, int kind)
{
    return study->layouts.values[kind % study->layouts.count];
}

static sl_status run_job(const struct sl_study *study, struct sl_bench_job job, int kind,
                         double *figures, int count)
{
    const char *settings[] = {"-genv", "SLUICE_TRANSPORT", transport_of(study, kind),
                              "-genv", "SLUICE_OFFLOAD",   layout_of(study, kind)};
    size_t given = (size_t)study->mpiexec_count;
    const char **options = sl_alloc_zeroed(SL_COUNT_OF(settings) + given + 1, sizeof *options);
    memcpy(options, settings, sizeof settings);
    for (size_t i = 0; i < given; i++)
        options[SL_COUNT_OF(settings) + i] = study->mpiexec_words[i];
    job.options = options;
    sl_status status = sl_bench_job_measure(&job, figures, count);
    free(options);
    return status;
}

/* Leaves the medians in the place of the first round. */
static void take_medians(double *figures, size_t rounds, size_t in_a_round)
{
    double *values = sl_alloc(rounds * sizeof *values);
    for (size_t i = 0; i < in_a_round; i++) {
        for (size_t round = 0; round < rounds; round++)
            values[round] = figures[round * in_a_round + i];
        qsort(values, rounds, sizeof *values, sl_compare_doubles);
        figures[i] = values[rounds / 2];
    }
    free(values);
}

sl_status sl_study_measure(const struct sl_study *study, const char *program,
                           const char *const *arguments, int columns, double **medians)
{
    char texts[SL_STUDY_MOST_SIZES][SL_BYTES_TEXT];
    const char *sizes[SL_STUDY_MOST_SIZES + 1] = {0};
    for (int i = 0; i < study->size_count; i++) {
        snprintf(texts[i], sizeof texts[i], "%" PRId64, study->sizes[i]);
        sizes[i] = texts[i];
    }
    struct sl_bench_job job = {study->name, program, 2, .arguments = arguments, .sizes = sizes};
    int kinds = job_kinds(study), jobs = (int)study->rounds * kinds;
    int in_a_job = study->size_count * columns;
    double *figures = sl_alloc_zeroed((size_t)jobs * (size_t)in_a_job, sizeof *figures);
    bool shows_progress = isatty(STDERR_FILENO);
    sl_status status = SL_OK;
    for (int i = 0; i < jobs && status == SL_OK; i++) {
        if (shows_progress)
            fprintf(stderr, "job %d of %d\r", i + 1, jobs);
        status = run_job(study, job, i % kinds, figures + (ptrdiff_t)i * in_a_job, in_a_job);
    }
    if (shows_progress)
        fputs("\033[K", stderr);
    if (status != SL_OK) {
        free(figures);
        return status;
    }
    take_medians(figures, (size_t)study->rounds, (size_t)kinds * (size_t)in_a_job);
    *medians = figures;
    return SL_OK;
}

static json_t *make_document(const struct sl_study *study, const double *medians, int columns,
                             sl_row_maker *make_row)
{
    json_t *rows = json_array();
    for (int kind = 0; kind < job_kinds(study); kind++) {
        for (int i = 0; i < study->size_count; i++, medians += columns) {
            json_t *row = json_pack("{ss ss sI}", "transport", transport_of(study, kind), "offload",
                                    layout_of(study, kind), "bytes", (json_int_t)study->sizes[i]);
            json_object_update_new(row, make_row(study, study->sizes[i], medians));
            json_array_append_new(rows, row);
        }
    }
    return json_pack("{ss+ si so}", "format", "sluice-", study->name, "version", VERSION, "rows",
                     rows);
}

void sl_study_print_json(FILE *file, const void *document)
{
    json_dumpf(document, file, JSON_INDENT(2) | JSON_REAL_PRECISION(DIGITS));
    fputc('\n', file);
}

/* The heading, where there is no row. Returns its length. */
static int format_cell(const json_t *row, const struct sl_column *column, char cell[CELL_BYTES])
{
    const json_t *value =
        json_object_get(column->group ? json_object_get(row, column->group) : row, column->key);
    if (json_is_number(value))
        return snprintf(cell, CELL_BYTES, "%.*f", column->decimals,
                        column->scale * json_number_value(value));
    return snprintf(cell, CELL_BYTES, "%s", row ? json_string_value(value) : column->heading);
}

static void print_table(const json_t *rows, const struct sl_column *columns, size_t column_count)
{
    char cell[CELL_BYTES];
    int widths[MOST_COLUMNS] = {0};
    for (size_t line = 0; line <= json_array_size(rows); line++) {
        for (size_t i = 0; i < column_count; i++) {
            int width = format_cell(json_array_get(rows, line), &columns[i], cell);
            widths[i] = SL_MAX(widths[i], width);
        }
    }
    for (size_t line = 0; line <= json_array_size(rows); line++) {
        for (size_t i = 0; i < column_count; i++) {
            format_cell(line > 0 ? json_array_get(rows, line - 1) : NULL, &columns[i], cell);
            bool is_text = columns[i].scale == 0;
            printf("%*s%s", is_text ? -widths[i] : widths[i], cell,
                   i + 1 < column_count ? "  " : "\n");
        }
    }
}

sl_status sl_study_report(const struct sl_study *study, const char *program,
                          const char *const *arguments, const struct sl_study_table *table)
{
    double *medians;
    sl_status status = sl_study_measure(study, program, arguments, table->figures, &medians);
    if (status != SL_OK)
        return status;
    json_t *document = make_document(study, medians, table->figures, table->make_row);
    if (study->wants_json)
        sl_study_print_json(stdout, document);
    else
        print_table(json_object_get(document, "rows"), table->columns, table->column_count);
    json_decref(document);
    free(medians);
    return SL_OK;
}
