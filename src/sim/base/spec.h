/* A part as a user names it: "dragonfly:p=4,a=8,h=4", "mesh:8x8", "ugal".
 *
 * A maker asks for each parameter that it knows, and then calls sim_spec_check once: the first
 * failure is kept until then, and a parameter that nobody asked for is one too. */
#ifndef SL_SIM_BASE_SPEC_H
#define SL_SIM_BASE_SPEC_H
#include "sim/base/quantity.h"

#include <stdbool.h>

enum { SIM_SPEC_MOST_ITEMS = 16 };

struct sim_spec {
    const char *text; /* All of it. */
    const char *name; /* Before the colon. */
    sl_status status;

    char *copy;
    struct sim_spec_item {
        const char *key, *value; /* The key is NULL if the value stands alone. */
        bool is_taken;
    } items[SIM_SPEC_MOST_ITEMS];
    int item_count;
    const char *known_keys[SIM_SPEC_MOST_ITEMS];
    int known_count;
};

/* The text must outlive the spec. */
void sim_spec_open(struct sim_spec *spec, const char *text);
void sim_spec_close(struct sim_spec *spec);

/* The parameter's value, or NULL. The first key asked for may go without its name. */
const char *sim_spec_text(struct sim_spec *spec, const char *key);

/* These return whether the parameter was given, and leave `out` as it is if not. */
bool sim_spec_read(struct sim_spec *spec, const char *key, enum sim_quantity quantity, double least,
                   double most, void *out);
/* One of a list that ends with NULL, as its position. */
bool sim_spec_word(struct sim_spec *spec, const char *key, const char *const *words, int *out);

/* Reads "8x4x2". Returns how many sizes there are, or 0. */
int sim_spec_sizes(struct sim_spec *spec, const char *key, int *sizes, int most_count);

sl_status sim_spec_check(struct sim_spec *spec);

/* Finds `name` in a table whose rows each begin with a `const char *name`. Returns NULL after an
 * sl_fail(SL_ERR_ARG) that lists the names. `what` is as "routing". */
const void *sim_find_row(const char *what, const char *name, const void *rows, size_t count,
                         size_t row_bytes);
#define SIM_FIND_ROW(what, name, rows) \
    sim_find_row(what, name, rows, SL_COUNT_OF(rows), sizeof *(rows))

#endif
