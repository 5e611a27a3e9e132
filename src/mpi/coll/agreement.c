#include "mpi/coll/agreement.h"

#include "base/memory.h"
#include "mpi/check/mismatch.h"
#include "mpi/coll/describe.h"
#include "mpi/coll/plan.h"
#include "mpi/coll/portion.h"
#include "mpi/coll/watch.h"
#include "mpi/error/failure.h"

#include <inttypes.h>
#include <stdlib.h>

/* What a member says of its call. Lengths and types are left to the portions. */
struct claim {
    sl_signature signature;
    uint64_t terms[SL_MOST_TERMS];
    uint64_t is_idle; /* Its root is MPI_PROC_NULL, so its other arguments do not count. */
};

struct letter {
    struct claim claim;
    struct sl_portion portion;
};

struct sl_agreement {
    enum { SUMMING, TELLING, JUDGING } stage;
    struct sl_comm *comm;
    int tag;
    struct claim claim;
    const struct sl_agreed_terms *terms; /* Or NULL. */
    struct sl_portion *given, *expected;
    struct {
        uint64_t claims;  /* Of their hashes. */
        uint64_t balance; /* The hashes of all that is given, less those of all that is expected. */
    } sums;
    struct letter *letters;
    struct sl_failure verdict, *verdicts;
    struct sl_schedule schedule;
    struct sl_run *run;
};

bool sl_comm_is_checked(struct sl_comm *comm)
{
    return sl_settings.check && !sl_plan_of(sl_comm_all(comm))->spread.spans_jobs;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0xff51afd7ed558ccd) + 1;
    return hash ^ hash >> 29;
}

static uint64_t hash_claim(const struct claim *claim)
{
    uint64_t hash = mix(claim->is_idle, claim->signature << 1);
    for (int i = 0; i < SL_MOST_TERMS; i++)
        hash = mix(hash, claim->terms[i]);
    return hash;
}

static uint64_t hash_portion(struct sl_portion portion, int from, int to)
{
    uint64_t way = mix(0, (uint64_t)from << 32 | (uint32_t)to);
    return portion.bytes > 0 ? mix(mix(way, (uint64_t)portion.bytes), portion.digest) : 0;
}

static uint64_t value_of(const struct sl_agreed_term *term)
{
    uint64_t value = (uint64_t)term->number;
    for (const char *letter = term->text; letter && *letter; letter++)
        value = mix(value, (unsigned char)*letter);
    for (sl_count i = 0; i < term->count; i++)
        value = mix(value, (uint32_t)(term->are_flags ? !term->numbers[i] : term->numbers[i]));
    return value;
}

/* ---- Judging the letters. ---- */

static sl_status compare_terms(const struct sl_agreement *agreement, int rank)
{
    const struct claim *own = &agreement->claim, *theirs = &agreement->letters[rank].claim;
    for (int i = 0; agreement->terms && i < SL_MOST_TERMS; i++) {
        const struct sl_agreed_term *term = &agreement->terms->each[i];
        if (own->terms[i] == theirs->terms[i])
            continue;
        if (term->text)
            return sl_fail_argument(agreement->comm, own->signature,
                                    sl_phrase("%s '%.32s'", term->name, term->text).text, rank,
                                    "another");
        if (term->numbers)
            return sl_fail_argument(agreement->comm, own->signature,
                                    sl_phrase("one %s", term->name).text, rank, "another");
        return sl_fail_argument(
            agreement->comm, own->signature,
            sl_phrase("%s %" PRId64, term->name, (int64_t)own->terms[i]).text, rank,
            sl_phrase("%s %" PRId64, term->name, (int64_t)theirs->terms[i]).text);
    }
    return SL_OK;
}

static sl_status compare_claims(const struct sl_agreement *agreement, int rank)
{
    const struct claim *own = &agreement->claim, *theirs = &agreement->letters[rank].claim;
    bool agree = own->is_idle || theirs->is_idle
                     ? sl_is_same_call(own->signature, theirs->signature)
                     : sl_signatures_agree(own->signature, theirs->signature);
    return agree ? compare_terms(agreement, rank)
                 : sl_fail_mismatch(agreement->comm, own->signature, rank, theirs->signature);
}

static struct sl_phrase elements_of(struct sl_portion portion, const char *mixture)
{
    return sl_phrase("a datatype of %s", portion.basic < SL_PREDEFINED_TYPES
                                             ? sl_predefined_datatypes[portion.basic].name
                                             : mixture);
}

static sl_status compare_portions(const struct sl_agreement *agreement, int rank)
{
    struct sl_portion expected = agreement->expected[rank],
                      given = agreement->letters[rank].portion;
    sl_signature signature = agreement->claim.signature;
    if (given.bytes == expected.bytes && given.digest == expected.digest)
        return SL_OK;
    if (agreement->terms)
        return sl_fail_argument(agreement->comm, signature, "one group", rank,
                                "another, and the two overlap");
    if (given.bytes != expected.bytes)
        return sl_fail_length(agreement->comm, signature, rank, given.bytes, expected.bytes);
    if (sl_portion_is_untyped(given) || sl_portion_is_untyped(expected))
        return SL_OK;
    return sl_fail_argument(agreement->comm, signature,
                            elements_of(expected, "mixed elements").text, rank,
                            elements_of(given, "other mixed elements").text);
}

static sl_status judge(const struct sl_agreement *agreement, int size)
{
    sl_status status = SL_OK;
    for (int rank = 0; rank < size && status == SL_OK; rank++)
        status = compare_claims(agreement, rank);
    for (int rank = 0; rank < size && status == SL_OK; rank++)
        status = compare_portions(agreement, rank);
    return status;
}

/* ---- The stages, which follow each other on one tag. ---- */

static void open_stage(struct sl_agreement *agreement, struct sl_operation exchange)
{
    sl_operation_write(&exchange, &(struct sl_forced){0}, &agreement->schedule);
    sl_run_open(agreement->run, &agreement->schedule, agreement->tag, exchange.comm);
    sl_run_sign(agreement->run, SL_FORM_AGREEMENT, agreement->comm);
}

static void begin_summing(struct sl_agreement *agreement, struct sl_run *run)
{
    struct sl_comm *all = sl_comm_all(agreement->comm);
    agreement->sums.claims = hash_claim(&agreement->claim);
    for (int rank = 0; rank < all->size; rank++)
        agreement->sums.balance += hash_portion(agreement->given[rank], all->rank, rank) -
                                   hash_portion(agreement->expected[rank], rank, all->rank);
    agreement->run = run;
    open_stage(agreement, sl_allreduce_of(SL_IN_PLACE, &agreement->sums, 2,
                                          &sl_predefined_datatypes[SL_TYPE_UINT64_T],
                                          &sl_predefined_ops[SL_OP_SUM], all));
}

static void begin_telling(struct sl_agreement *agreement, struct sl_comm *all)
{
    agreement->stage = TELLING;
    agreement->letters = sl_resize(NULL, (size_t)all->size, sizeof(struct letter));
    for (int rank = 0; rank < all->size; rank++)
        agreement->letters[rank] = (struct letter){agreement->claim, agreement->given[rank]};
    open_stage(agreement, sl_alltoall_of(SL_IN_PLACE, 0, NULL, agreement->letters,
                                         sizeof(struct letter), SL_BYTE, all));
}

static void begin_judging(struct sl_agreement *agreement, struct sl_comm *all)
{
    agreement->stage = JUDGING;
    agreement->verdict = sl_failure_of(judge(agreement, all->size));
    agreement->verdicts = sl_resize(NULL, (size_t)all->size, sizeof(struct sl_failure));
    open_stage(agreement,
               sl_allgather_of(&agreement->verdict, sizeof(struct sl_failure), SL_BYTE,
                               agreement->verdicts, sizeof(struct sl_failure), SL_BYTE, all));
}

/* Returns false if there is no further stage. */
static bool begin_next_stage(struct sl_agreement *agreement)
{
    struct sl_comm *all = sl_comm_all(agreement->comm);
    if (agreement->stage == JUDGING) {
        for (int rank = 0; rank < all->size && agreement->verdict.status == SL_OK; rank++)
            agreement->verdict = agreement->verdicts[rank];
        return false;
    }
    if (agreement->stage == TELLING)
        begin_judging(agreement, all);
    else if (agreement->sums.balance != 0 ||
             agreement->sums.claims != hash_claim(&agreement->claim) * (uint64_t)all->size)
        begin_telling(agreement, all);
    else
        return false;
    return true;
}

bool sl_agreement_advance(struct sl_agreement *agreement)
{
    while (sl_run_advance_watched(agreement->run)) {
        sl_status status = sl_run_status(agreement->run);
        sl_run_close(agreement->run);
        sl_schedule_destroy(&agreement->schedule);
        if (status != SL_OK)
            agreement->verdict = sl_failure_of(status);
        if (status != SL_OK || !begin_next_stage(agreement))
            return true;
    }
    return false;
}

static struct sl_agreement *new_agreement(struct sl_comm *comm, sl_signature signature)
{
    struct sl_comm *all = sl_comm_all(comm);
    struct sl_agreement *agreement = sl_alloc_zeroed(1, sizeof *agreement);
    agreement->comm = comm;
    agreement->tag = sl_begin_collective(all);
    agreement->claim.signature = signature;
    agreement->given = sl_alloc_zeroed(2 * (size_t)all->size, sizeof *agreement->given);
    agreement->expected = agreement->given + all->size;
    return agreement;
}

struct sl_agreement *sl_agreement_begin(const struct sl_operation *operation,
                                        sl_signature signature, struct sl_run *run)
{
    sl_signature type_field = (1U << SL_ROOT_BIT) - (1U << SL_TYPE_BIT);
    struct sl_agreement *agreement =
        new_agreement(operation->comm, (signature & ~type_field) | SL_SIGN_VARYING_BYTES);
    agreement->claim.is_idle = operation->root == SL_PROC_NULL;
    sl_find_portions(operation, agreement->given, agreement->expected);
    begin_summing(agreement, run);
    return agreement;
}

bool sl_agreement_has_failed(const struct sl_agreement *agreement)
{
    return agreement->verdict.status != SL_OK;
}

sl_status sl_agreement_verdict(const struct sl_agreement *agreement)
{
    return sl_failure_recall(&agreement->verdict);
}

void sl_agreement_free(struct sl_agreement *agreement)
{
    free(agreement->given);
    free(agreement->letters);
    free(agreement->verdicts);
    free(agreement);
}

static sl_status conclude(struct sl_agreement *agreement)
{
    while (!sl_agreement_advance(agreement))
        sl_batch_wait(&agreement->run->batch);
    sl_status status = sl_agreement_verdict(agreement);
    sl_agreement_free(agreement);
    return status;
}

sl_status sl_check_operation(const struct sl_operation *operation, sl_signature signature)
{
    struct sl_run run;
    return sl_comm_is_checked(operation->comm)
               ? conclude(sl_agreement_begin(operation, signature, &run))
               : SL_OK;
}

/* Each member of a group gives each other one a digest of it, and expects the same. */
static void portion_group(struct sl_agreement *agreement, const struct sl_agreed_terms *terms)
{
    struct sl_agreed_term members = {.numbers = terms->ranks, .count = terms->group->size};
    struct sl_portion portion = {.bytes = members.count, .digest = value_of(&members)};
    for (int i = 0; i < terms->group->size; i++)
        agreement->given[terms->ranks[i]] = agreement->expected[terms->ranks[i]] = portion;
}

sl_status sl_check_terms(struct sl_comm *comm, enum sl_form form,
                         const struct sl_agreed_terms *terms)
{
    if (!sl_comm_is_checked(comm))
        return SL_OK;
    struct sl_agreement *agreement = new_agreement(comm, form | SL_SIGN_VARYING_BYTES);
    agreement->terms = terms;
    for (int i = 0; i < SL_MOST_TERMS; i++)
        agreement->claim.terms[i] = value_of(&terms->each[i]);
    if (terms->group && terms->group->rank != SL_UNDEFINED)
        portion_group(agreement, terms);
    struct sl_run run;
    begin_summing(agreement, &run);
    return conclude(agreement);
}
