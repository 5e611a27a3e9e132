/* Communicators. */
#ifndef SL_MPI_COMM_H
#define SL_MPI_COMM_H
#include "mpi/attribute/attribute.h"
#include "mpi/attribute/name.h"
#include "mpi/comm/group.h"
#include "mpi/error/errhandler.h"

/* What failures and revocation have done to a communicator: see health.h. */
struct sl_health {
    uint32_t as_of; /* The value of sl_fault_count. */
    bool is_revoked;
    bool is_broken;         /* A failure has put an end to its collectives. */
    int culprit;            /* The peer whose failure did. */
    int failed_count;       /* In both its groups. */
    int last_failed_source; /* So many of those reach to the last that is in `remote`. */
};

enum { SL_CAUTION = -1 };

/* What higher layers keep for a communicator, in the order in which it is given up. */
enum sl_comm_part {
    SL_PLAN_PART,
    SL_PRIORITY_PART,
    SL_BOARD_PART,
    SL_SEQUENCE_PART,
    SL_COMM_PARTS
};

struct sl_comm {
    struct sl_object object;
    int rank, size;
    /* Even, and never used twice. Collectives send on context + 1. */
    uint64_t context;
    struct sl_group *group;
    /* Whom ranks name in a send or a receive: `group` again, except in an intercommunicator. */
    struct sl_group *remote;
    int remote_size;
    /* SL_CAUTION while a transfer must first ask about its health, and otherwise zero. */
    int caution;
    /* Only an intercommunicator has this: both its groups, one after the other and in the same
     * order on both sides. It has the same context, and carries the collectives. */
    struct sl_comm *whole;
    struct sl_topology *topology; /* Or NULL. */
    uint64_t collective_count;    /* Collectives begun, the same on every member. */
    uint32_t persistent_count;    /* Likewise, of persistent ones made. */
    uint8_t purpose;              /* Of its next collective, or 0: see mpi/check/signature.h. */
    struct sl_comm_plan *plan;    /* See mpi/coll/plan.h. */
    struct sl_board *board;       /* For direct collectives; NULL until the members agree on one. */
    uint64_t board_misses; /* Collectives that would have used a board, had there been one. */
    struct sl_sequence *sequence; /* Of its ordered broadcasts, or NULL. */
    struct sl_health health;
    int acknowledged_count;   /* Of its failed members. */
    uint32_t agreement_count; /* Agreements begun, the same on every survivor. */
    /* Where only some members take part in its collectives, only their failures break it. */
    struct sl_group *takers; /* Not owned. NULL for all. */
    int replica_count;       /* If above 1, see mpi/sparse/team.h. */
    struct sl_errors errors;
    /* While set, its failures are those of the window or file that it is private to. */
    const struct sl_errors *acts_for;
    const struct sl_name *window_name; /* While it acts for a window. */
    struct sl_attributes attributes;
    struct sl_name name;
    struct sl_info *hints;        /* See mpi/construct/hints.h. */
    struct sl_attached *attached; /* The buffer for its buffered sends, or NULL. */
    bool is_numbered;             /* By a trace, which then has it as: */
    uint32_t trace_number;
    bool is_disconnected; /* It lives on only for what still refers to it. */
    /* Any layer may drop the last reference, so one that adds a part leaves its destructor here. */
    void (*close_part[SL_COMM_PARTS])(struct sl_comm *comm);
};

enum { SL_COMM_WORLD_INDEX, SL_COMM_SELF_INDEX, SL_PREDEFINED_COMMS };
extern struct sl_comm sl_predefined_comms[SL_PREDEFINED_COMMS];
#define SL_COMM_WORLD (&sl_predefined_comms[SL_COMM_WORLD_INDEX])
#define SL_COMM_SELF (&sl_predefined_comms[SL_COMM_SELF_INDEX])

extern struct sl_table sl_comms;

/* To the processes that spawned this one, until the program lets go of it; or NULL. */
extern struct sl_comm *sl_parent_comm;

/* Sets up the predefined communicators, once. Peer numbers are the ranks of the world. */
void sl_comms_start(int world_rank, int world_size);

/* A communicator owns the contexts from its own up to the next multiple of this. */
enum { SL_CONTEXTS_PER_COMM = 4 };

/* A context that no process of the job has given out, or ever will. It needs no communication:
 * each process draws from a sequence of its own. A job's contexts are a run that starts at one of
 * 2^60 places, at random, and so they meet no other job's either. */
uint64_t sl_mint_context(void);
#define SL_FIRST_UNMINTED_CONTEXT (UINT64_C(1) << 63)

static inline bool sl_comm_is_inter(const struct sl_comm *comm)
{
    return comm->whole;
}

/* Whether an intercommunicator's local group is the first in `whole`. */
static inline bool sl_comm_is_local_first(const struct sl_comm *comm)
{
    return comm->whole->rank == comm->rank;
}

/* The intracommunicator of all who take part in a collective on `comm`. */
static inline struct sl_comm *sl_comm_all(struct sl_comm *comm)
{
    return sl_comm_is_inter(comm) ? comm->whole : comm;
}

/* The rank there of the one that a send to rank 0 goes to. */
static inline int sl_first_remote_in_all(const struct sl_comm *comm)
{
    return sl_comm_is_inter(comm) && sl_comm_is_local_first(comm) ? comm->size : 0;
}

enum { SL_FIRST_PERSISTENT_TAG = 1 << 30 };

/* Counts a collective as begun, and returns its tag. */
static inline int sl_begin_collective(struct sl_comm *comm)
{
    return (int)(comm->collective_count++ % SL_FIRST_PERSISTENT_TAG);
}

/* The same for a persistent one, whose tag stays in use however many others follow. */
static inline int sl_prepare_collective(struct sl_comm *comm)
{
    return SL_FIRST_PERSISTENT_TAG + (int)(comm->persistent_count++ % SL_FIRST_PERSISTENT_TAG);
}

/* The name of its constant, or NULL unless it is predefined. */
const char *sl_comm_predefined_name(const struct sl_comm *comm);

/* Each fails with SL_ERR_COMM for the other kind. `name` is the parameter's. */
sl_status sl_require_intracomm(const char *name, const struct sl_comm *comm);
sl_status sl_require_intercomm(const char *name, const struct sl_comm *comm);

void sl_comm_destroy(struct sl_comm *comm);

static inline void sl_comm_retain(struct sl_comm *comm)
{
    sl_object_retain(&comm->object);
}

static inline void sl_comm_release(struct sl_comm *comm)
{
    if (sl_object_release(&comm->object))
        sl_comm_destroy(comm);
}

/* A communicator over `group`, whose reference it takes, with the error handler of `parent`. */
struct sl_comm *sl_comm_new(const struct sl_comm *parent, struct sl_group *group, uint64_t context);

/* The same for an intercommunicator. The two sides pass opposite values of `is_local_first`. */
struct sl_comm *sl_intercomm_new(const struct sl_comm *parent, struct sl_group *local,
                                 struct sl_group *remote, bool is_local_first, uint64_t context);

/* A communicator of the same group or groups as `parent`, with its error handler. */
struct sl_comm *sl_comm_congruent(const struct sl_comm *parent, uint64_t context);

/* The same, on the spare contexts of `comm`: for calls to which the program gives a tag, which
 * must meet neither its own messages nor those of collectives. */
struct sl_comm *sl_comm_twin(const struct sl_comm *comm);

/* MPI's local calls. Those that make or free a communicator are in mpi/construct. */
sl_status sl_comm_rank(struct sl_comm *comm, int *rank);
sl_status sl_comm_size(struct sl_comm *comm, int *size);
sl_status sl_comm_group(struct sl_comm *comm, struct sl_group **group);
sl_status sl_comm_remote_size(struct sl_comm *comm, int *size);
sl_status sl_comm_remote_group(struct sl_comm *comm, struct sl_group **group);
sl_status sl_comm_test_inter(struct sl_comm *comm, int *is_inter);
sl_status sl_comm_compare(struct sl_comm *first, struct sl_comm *second,
                          enum sl_comparison *result);

#endif
