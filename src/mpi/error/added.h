/* The error classes, codes and strings that a program adds. The caller owns the engine.
 *
 * The ABI numbers each by its index in the table, so processes that make the same calls get the
 * same numbers. */
#ifndef SL_MPI_ERROR_ADDED_H
#define SL_MPI_ERROR_ADDED_H
#include "base/table.h"
#include "mpi/error/codes.h"

struct sl_added_error {
    struct sl_object object; /* A class has a reference from each of its codes. */
    bool is_class;
    struct sl_error_code class; /* Of a code. */
    char *string;               /* NULL if it has none. */
};

extern struct sl_table sl_added_errors;

/* The added class with the highest index, or NULL. */
const struct sl_added_error *sl_last_added_class(void);

sl_status sl_add_error_class(struct sl_added_error **class);
sl_status sl_add_error_code(struct sl_error_code class, struct sl_added_error **code);
sl_status sl_add_error_string(struct sl_error_code code, const char *string);

/* What still has a string, or codes, cannot be removed. */
sl_status sl_remove_error_class(struct sl_error_code class);
sl_status sl_remove_error_code(struct sl_error_code code);
sl_status sl_remove_error_string(struct sl_error_code code);

#endif
