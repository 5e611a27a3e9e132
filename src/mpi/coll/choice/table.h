/* Tuning tables, and their files. docs/collectives.md has the format. */
#ifndef SL_MPI_COLL_CHOICE_TABLE_H
#define SL_MPI_COLL_CHOICE_TABLE_H
#include "mpi/coll/choice/selection.h"

#include <limits.h>

enum { SL_TUNING_VERSION = 1, SL_TUNING_MOST_RULES = 16384, SL_TUNING_MOST_BYTES = 8 * SL_MIB };

struct sl_tuned_rule {
    struct sl_rule rule;
    enum sl_collective collective;
};

/* It starts zeroed. */
struct sl_tuning {
    struct sl_tuned_rule *rules;
    size_t count;
    char *other_members; /* Of the file, such as a user's notes: JSON with no braces, or NULL. */
};

void sl_tuning_clear(struct sl_tuning *tuning);

void sl_tuning_add(struct sl_tuning *tuning, enum sl_collective collective, struct sl_rule rule);

/* Makes a copy of its rules this process's sl_tuned_rules. */
void sl_tuning_use(const struct sl_tuning *tuning);

/* A failure's text begins with the line. `tuning` is then left empty. */
sl_status sl_tuning_parse(const char *text, size_t length, struct sl_tuning *tuning);

/* A failure's text names the file too. It is SL_ERR_NO_SUCH_FILE if there is none to be had. */
sl_status sl_tuning_read(const char *path, struct sl_tuning *tuning);

/* Replaces the file whole, or leaves it as it was. */
sl_status sl_tuning_write(const char *path, const struct sl_tuning *tuning);

/* The file that SLUICE_TUNING means, or "" for none. Returns true if the user named it. */
bool sl_tuning_path(char path[PATH_MAX]);

#endif
