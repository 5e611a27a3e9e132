/* SLUICE_CHECK: before a collective, its members compare their calls in an exchange that is the
 * same whatever those are. All come to one verdict, and a collective that fails it is not begun.
 *
 * Where all is well that takes one short allreduce, of checksums. Only if those do not add up does
 * each member tell each other one its arguments. */
#ifndef SL_MPI_COLL_AGREEMENT_H
#define SL_MPI_COLL_AGREEMENT_H
#include "base/settings.h"
#include "mpi/coll/operation.h"
#include "mpi/coll/run.h"

/* Another job may not have the setting. */
bool sl_comm_is_checked(struct sl_comm *comm);

/* An argument that must be the same on all members: a number, a text, or `count` numbers. */
struct sl_agreed_term {
    const char *name;
    sl_count number;
    const char *text;
    const int *numbers;
    sl_count count;
    bool are_flags; /* Only which are zero matters. */
};

enum { SL_MOST_TERMS = 3 };

struct sl_agreed_terms {
    struct sl_agreed_term each[SL_MOST_TERMS];
    /* Or NULL. Those of its members that have passed a group must have passed this one. */
    const struct sl_group *group;
    const int *ranks; /* Its members', in the communicator. */
};

/* Collective, if the communicator is checked: all members make this call, with these terms. */
sl_status sl_check_terms(struct sl_comm *comm, enum sl_form form,
                         const struct sl_agreed_terms *terms);

/* The same for an operation, which has this signature. */
sl_status sl_check_operation(const struct sl_operation *operation, sl_signature signature);

/* The same without blocking. It begins a collective, and has read the operation's arrays on
 * return. Its exchanges use `run`, which is closed before and after. */
struct sl_agreement *sl_agreement_begin(const struct sl_operation *operation,
                                        sl_signature signature, struct sl_run *run);

/* As sl_run_advance. It is not called again once it has returned true. */
bool sl_agreement_advance(struct sl_agreement *agreement);

sl_status sl_agreement_verdict(const struct sl_agreement *agreement);
bool sl_agreement_has_failed(const struct sl_agreement *agreement);
void sl_agreement_free(struct sl_agreement *agreement);

#endif
