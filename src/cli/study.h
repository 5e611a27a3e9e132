/* What `sluice bench overlap`, `model` and `generate` share: each studies a pair of ranks by size,
 * in a job for each transport and layout, and prints a table or JSON. */
#ifndef SL_CLI_STUDY_H
#define SL_CLI_STUDY_H
#include "cli/cli.h"

#include <jansson.h>
#include <stdint.h>

enum { SL_STUDY_MOST_CHOICES = 16, SL_STUDY_MOST_SIZES = 64 };

/* Values of a setting, each once. */
struct sl_choices {
    const char *values[SL_STUDY_MOST_CHOICES];
    int count;
};

/* The caller sets the defaults, which the command line then replaces. */
struct sl_study {
    const char *name;
    const char
        *letters; /* Of the options that it takes beyond the common ones: see study_options.c. */
    struct sl_choices transports, layouts;
    int64_t sizes[SL_STUDY_MOST_SIZES]; /* Ascending. */
    int size_count;
    int64_t rounds;
    bool wants_json, chooses_jobs; /* The latter, if an option says what to measure. */
    char **mpiexec_words;
    int mpiexec_count;

    int64_t count, burst, gap_ns;
    bool computes;
    const char *save, *load;
};

extern const struct sl_command sl_overlap_command, sl_model_command, sl_generate_command;

#define SL_STUDY_HELP                                                                     \
    "  --size LIST       message sizes, such as 8,64K,1M; at most 16M\n"                  \
    "  --transport NAME  as for SLUICE_TRANSPORT\n"                                       \
    "  --offload LAYOUT  as for SLUICE_OFFLOAD\n"                                         \
    "  --rounds N        takes each figure's median over N jobs, which are run in turn\n" \
    "  --json            prints JSON in place of the table\n"

/* Leaves the transports and the layouts empty unless the words name some. */
sl_status sl_study_read(struct sl_study *study, const char *default_sizes, int count, char **words);

void sl_choices_add(struct sl_choices *choices, const char *value);

/* The value that a job would have. */
const char *sl_transport_in_force(void);

/* Runs the program, with the sizes after its arguments; it prints `columns` figures for each. The
 * caller frees the medians, which are by transport, then layout, size and column. */
sl_status sl_study_measure(const struct sl_study *study, const char *program,
                           const char *const *arguments, int columns, double **medians);

/* Makes the members of a row from the figures of one size. */
typedef json_t *sl_row_maker(const struct sl_study *study, int64_t bytes, const double *figures);

struct sl_column {
    const char *heading;
    const char *group, *key; /* The member `key` of the row, or of its member `group`. */
    double scale;            /* Zero for a text. */
    int decimals;
};

struct sl_study_table {
    int figures; /* That the program prints for each size. */
    sl_row_maker *make_row;
    const struct sl_column *columns;
    size_t column_count;
};

/* Measures, and prints a row for each transport, layout and size. */
sl_status sl_study_report(const struct sl_study *study, const char *program,
                          const char *const *arguments, const struct sl_study_table *table);

/* The document is a json_t. The caller looks for errors, as sl_draft_write does. */
void sl_study_print_json(FILE *file, const void *document);

#endif
