/* The operations: each is checked, and then done at once or handed to origin.c. */
#include "base/copy.h"
#include "base/traffic.h"
#include "mpi/rma/origin.h"
#include "mpi/rma/passive.h"

#include <inttypes.h>
#include <string.h>

enum { GATHERED_BYTES = 8 * SL_KIB };

/* Where in the window an operation aims. */
struct aim {
    struct sl_win *win;
    int rank;
    sl_count displacement, count;
};

SL_COLD static sl_status refuse_range(const struct aim *aim, const struct sl_datatype *type)
{
    const struct sl_target *target = &aim->win->targets[aim->rank];
    if (aim->win->flavor == SL_WIN_DYNAMIC)
        return sl_fail(SL_ERR_RMA_RANGE, "%" PRId64 " of %s at %#" PRIx64 " lie outside all memory",
                       aim->count, type->name, (uint64_t)aim->displacement);
    if (aim->displacement < 0)
        return sl_fail(SL_ERR_DISP, "target_disp is %" PRId64 ", which is negative",
                       aim->displacement);
    return sl_fail(SL_ERR_RMA_RANGE,
                   "%" PRId64 " of %s at displacement %" PRId64 ", in units of %" PRId64
                   " bytes, do not fit in the %" PRId64 " bytes of rank %d's window",
                   aim->count, type->name, aim->displacement, target->unit, target->bytes,
                   aim->rank);
}

/* Sets the offset. Only the target knows where a dynamic window ends. */
SL_INLINE sl_status locate(const struct aim *aim, struct sl_target *target,
                           struct sl_access *access)
{
    const struct sl_datatype *type = access->target_type;
    sl_count lowest = type->true_lb, span = aim->count * type->size, first;
    if (!type->dense)
        sl_datatype_span(type, aim->count, &lowest, &span);
    sl_count limit = aim->win->flavor == SL_WIN_DYNAMIC ? INT64_MAX - 1 : target->bytes;
    if (SL_UNLIKELY(aim->displacement < 0 ||
                    __builtin_mul_overflow(aim->displacement, target->unit, &access->offset) ||
                    __builtin_add_overflow(access->offset, lowest, &first) || first < 0 ||
                    span > limit - first))
        return refuse_range(aim, type);
    return SL_UNLIKELY(target->is_direct && !target->base) ? sl_target_map(target) : SL_OK;
}

SL_NOINLINE static void update_by_gathering(const struct sl_win *win, struct sl_control *control,
                                            const struct sl_access *access, char *buffer)
{
    char operands[GATHERED_BYTES], values[GATHERED_BYTES];
    sl_count most = GATHERED_BYTES - GATHERED_BYTES % access->update.element->size;
    for (sl_count done = 0, part; done < access->bytes; done += part) {
        bool has_operands = done < access->source_bytes;
        part = SL_MIN((has_operands ? access->source_bytes : access->bytes) - done, most);
        if (has_operands)
            sl_datatype_pack(access->source_type, access->source, done, operands, part);
        sl_guard_enter(win, control);
        sl_datatype_pack(access->target_type, buffer, done, values, part);
        if (access->kind != SL_ACCUMULATE)
            sl_datatype_unpack(access->result_type, access->result, done, values, part);
        if (has_operands) {
            sl_update_combine(&access->update, values, operands, (size_t)part);
            sl_datatype_unpack(access->target_type, buffer, done, values, part);
        }
        sl_guard_leave(control);
    }
}

SL_INLINE void copy(const struct sl_datatype *from_type, const void *from,
                    const struct sl_datatype *to_type, void *to, sl_count bytes)
{
    if (SL_UNLIKELY(!from_type->dense || !to_type->dense))
        sl_datatype_copy(from_type, from, to_type, to, bytes);
    else
        sl_copy(sl_displace(to, to_type->true_lb), sl_displace(from, from_type->true_lb),
                (size_t)bytes);
}

SL_INLINE void do_directly(const struct sl_win *win, const struct sl_target *target,
                           const struct sl_access *access)
{
    const struct sl_datatype *type = access->target_type, *source_type = access->source_type,
                             *result_type = access->result_type;
    char *buffer = sl_displace(target->base, access->offset);
    if (access->kind == SL_PUT)
        copy(source_type, access->source, type, buffer, access->bytes);
    else if (access->kind == SL_GET)
        copy(type, buffer, result_type, access->result, access->bytes);
    else if (type->dense && source_type->dense && result_type->dense &&
             (access->source_bytes == access->bytes || access->update.op == SL_NO_OP))
        sl_update_run(win, target->control, &access->update, sl_displace(buffer, type->true_lb),
                      sl_displace(access->source, source_type->true_lb),
                      sl_displace(access->result, result_type->true_lb), (size_t)access->bytes);
    else
        update_by_gathering(win, target->control, access, buffer);
}

/* `access` lacks only its offset. */
SL_INLINE sl_status perform(const struct aim *aim, struct sl_access *access,
                            struct sl_request **request)
{
    struct sl_win *win = aim->win;
    if (request)
        *request = &sl_finished_send;
    if (aim->rank == SL_PROC_NULL)
        return SL_OK;
    struct sl_target *target = &win->targets[aim->rank];
    sl_status status = win->is_open_to_all || target->is_open ? SL_OK : sl_target_open(win, target);
    if (status != SL_OK || access->bytes == 0)
        return status;
    status = locate(aim, target, access);
    if (status != SL_OK)
        return status;
    win->is_used = true;
    bool fetches = access->kind != SL_PUT && access->kind != SL_ACCUMULATE;
    sl_traffic_count_one_sided(target->peer, (uint64_t)access->source_bytes,
                               fetches ? (uint64_t)access->bytes : 0);
    if (target->is_direct)
        do_directly(win, target, access);
    else
        sl_origin_begin(win, target, access, request);
    return SL_OK;
}

/* As in a send and its receive, the data may be shorter than the room for it. */
SL_INLINE sl_status check_room(const struct aim *aim, const char *from, sl_count bytes,
                               const char *to, sl_count room)
{
    if (SL_LIKELY(bytes <= room) || aim->rank == SL_PROC_NULL)
        return SL_OK;
    return sl_fail(SL_ERR_TRUNCATE,
                   "the %s buffer has %" PRId64 " bytes, and the %s buffer has room for %" PRId64,
                   from, bytes, to, room);
}

/* An access that moves no data yet. The binding has seen that the target's size fits. */
SL_INLINE struct sl_access access_to(enum sl_access_kind kind, struct sl_datatype *target_type)
{
    return (struct sl_access){.kind = kind,
                              .update = {.op = SL_REPLACE, .element = SL_BYTE},
                              .target_type = target_type,
                              .source_type = SL_BYTE,
                              .result_type = SL_BYTE};
}

SL_INLINE sl_status add_source(const struct aim *aim, struct sl_access *access, const void *buffer,
                               sl_count count, struct sl_datatype *type)
{
    access->source = buffer;
    access->source_type = type;
    access->bytes = access->source_bytes = count * type->size;
    return check_room(aim, "origin", access->bytes, "target",
                      aim->count * access->target_type->size);
}

SL_INLINE sl_status add_result(const struct aim *aim, struct sl_access *access, void *buffer,
                               sl_count count, struct sl_datatype *type)
{
    access->result = buffer;
    access->result_type = type;
    access->bytes = aim->count * access->target_type->size;
    return check_room(aim, "target", access->bytes, access->kind == SL_GET ? "origin" : "result",
                      count * type->size);
}

SL_COLD static sl_status refuse_elements(const struct sl_access *access)
{
    const struct sl_datatype *type = access->target_type;
    if (type->basic == SL_TYPE_MIXED)
        return sl_fail(SL_ERR_TYPE, "the target's datatype is made of %s, and must be of one",
                       sl_element_name(type));
    bool is_source = access->source_bytes > 0 && access->source_type->basic != type->basic;
    return sl_fail(SL_ERR_TYPE, "the %s's datatype is made of %s, and the target's of %s",
                   is_source ? "origin" : "result",
                   sl_element_name(is_source ? access->source_type : access->result_type),
                   sl_element_name(type));
}

/* Comes after the source and the result. */
SL_INLINE sl_status add_op(struct sl_access *access, const struct sl_op *op)
{
    if (SL_UNLIKELY(!sl_object_is_predefined(&op->object)))
        return sl_fail(SL_ERR_OP, "one-sided calls take only predefined operations");
    if (access->bytes == 0)
        return SL_OK;
    uint8_t basic = access->target_type->basic;
    if (SL_UNLIKELY(basic == SL_TYPE_MIXED ||
                    (access->source_bytes > 0 && access->source_type->basic != basic) ||
                    (access->kind != SL_ACCUMULATE && access->result_type->basic != basic)))
        return refuse_elements(access);
    access->update.op = op;
    access->update.element = &sl_predefined_datatypes[basic];
    return op == SL_REPLACE || op == SL_NO_OP ? SL_OK : sl_op_check(op, access->target_type);
}

sl_status sl_rput(const void *origin, sl_count origin_count, struct sl_datatype *origin_type,
                  int rank, sl_count displacement, sl_count target_count,
                  struct sl_datatype *target_type, struct sl_win *win, struct sl_request **request)
{
    struct aim aim = {win, rank, displacement, target_count};
    struct sl_access access = access_to(SL_PUT, target_type);
    sl_status status = add_source(&aim, &access, origin, origin_count, origin_type);
    return status == SL_OK ? perform(&aim, &access, request) : status;
}

sl_status sl_rget(void *origin, sl_count origin_count, struct sl_datatype *origin_type, int rank,
                  sl_count displacement, sl_count target_count, struct sl_datatype *target_type,
                  struct sl_win *win, struct sl_request **request)
{
    struct aim aim = {win, rank, displacement, target_count};
    struct sl_access access = access_to(SL_GET, target_type);
    sl_status status = add_result(&aim, &access, origin, origin_count, origin_type);
    return status == SL_OK ? perform(&aim, &access, request) : status;
}

sl_status sl_raccumulate(const void *origin, sl_count origin_count, struct sl_datatype *origin_type,
                         int rank, sl_count displacement, sl_count target_count,
                         struct sl_datatype *target_type, const struct sl_op *op,
                         struct sl_win *win, struct sl_request **request)
{
    if (op == SL_NO_OP)
        return sl_fail(SL_ERR_OP, "MPI_NO_OP is only for calls that fetch");
    struct aim aim = {win, rank, displacement, target_count};
    struct sl_access access = access_to(SL_ACCUMULATE, target_type);
    sl_status status = add_source(&aim, &access, origin, origin_count, origin_type);
    if (status == SL_OK)
        status = add_op(&access, op);
    return status == SL_OK ? perform(&aim, &access, request) : status;
}

sl_status sl_rget_accumulate(const void *origin, sl_count origin_count,
                             struct sl_datatype *origin_type, void *result, sl_count result_count,
                             struct sl_datatype *result_type, int rank, sl_count displacement,
                             sl_count target_count, struct sl_datatype *target_type,
                             const struct sl_op *op, struct sl_win *win,
                             struct sl_request **request)
{
    struct aim aim = {win, rank, displacement, target_count};
    struct sl_access access = access_to(SL_FETCH, target_type);
    sl_status status =
        op == SL_NO_OP ? SL_OK : add_source(&aim, &access, origin, origin_count, origin_type);
    if (status == SL_OK)
        status = add_result(&aim, &access, result, result_count, result_type);
    if (status == SL_OK)
        status = add_op(&access, op);
    return status == SL_OK ? perform(&aim, &access, request) : status;
}

static sl_status require_predefined(const struct sl_datatype *type)
{
    if (sl_datatype_is_predefined(type) && type->size > 0 && type->basic != SL_TYPE_MIXED)
        return SL_OK;
    return sl_fail(SL_ERR_TYPE, "datatype is %s, and must be a predefined type", type->name);
}

sl_status sl_fetch_and_op(const void *origin, void *result, struct sl_datatype *type, int rank,
                          sl_count displacement, const struct sl_op *op, struct sl_win *win)
{
    sl_status status = require_predefined(type);
    if (status != SL_OK)
        return status;
    return sl_rget_accumulate(origin, 1, type, result, 1, type, rank, displacement, 1, type, op,
                              win, NULL);
}

sl_status sl_compare_and_swap(const void *origin, const void *compare, void *result,
                              struct sl_datatype *type, int rank, sl_count displacement,
                              struct sl_win *win)
{
    sl_status status = require_predefined(type);
    if (status != SL_OK)
        return status;
    struct sl_datatype *element = &sl_predefined_datatypes[type->basic];
    if (!sl_op_applies(&sl_predefined_ops[SL_OP_BAND], element) &&
        !sl_op_applies(&sl_predefined_ops[SL_OP_LAND], element))
        return sl_fail(SL_ERR_TYPE, "datatype is %s, which is not an integer, a logical or a byte",
                       element->name);
    struct aim aim = {win, rank, displacement, 1};
    struct sl_access access = access_to(SL_SWAP, element);
    add_source(&aim, &access, origin, 1, element);
    add_result(&aim, &access, result, 1, element);
    access.update.element = element;
    /* The result may go to the same buffer, and may be written first. */
    char expected[SL_WIDEST_INTEGER];
    access.update.compare = memcpy(expected, compare, (size_t)element->size);
    return perform(&aim, &access, NULL);
}
