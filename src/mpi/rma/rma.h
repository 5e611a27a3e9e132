/* MPI's one-sided calls. mpi/types.h gives the conventions. A rank is a member's or SL_PROC_NULL.
 */
#ifndef SL_MPI_RMA_H
#define SL_MPI_RMA_H
#include "mpi/info/info.h"

struct sl_win;

enum sl_win_flavor { SL_WIN_CREATED, SL_WIN_ALLOCATED, SL_WIN_DYNAMIC, SL_WIN_SHARED };
enum sl_lock_type { SL_LOCK_SHARED, SL_LOCK_EXCLUSIVE };

/* An assertion is a set of these. */
enum {
    SL_MODE_NOCHECK = 1,
    SL_MODE_NOSTORE = 2,
    SL_MODE_NOPUT = 4,
    SL_MODE_NOPRECEDE = 8,
    SL_MODE_NOSUCCEED = 16
};

/* Collective over an intracommunicator. Where one member lacks memory, all fail. */
sl_status sl_win_create(void *base, sl_count bytes, sl_count unit, const struct sl_info *info,
                        struct sl_comm *comm, struct sl_win **win);
sl_status sl_win_allocate(sl_count bytes, sl_count unit, const struct sl_info *info,
                          struct sl_comm *comm, void **base, struct sl_win **win);
sl_status sl_win_allocate_shared(sl_count bytes, sl_count unit, const struct sl_info *info,
                                 struct sl_comm *comm, void **base, struct sl_win **win);
sl_status sl_win_create_dynamic(const struct sl_info *info, struct sl_comm *comm,
                                struct sl_win **win);

/* Collective. Stores NULL. Refuses a window that has an epoch open, other than a fence's. */
sl_status sl_win_free(struct sl_win **handle);

sl_status sl_win_attach(struct sl_win *win, void *base, sl_count bytes);
sl_status sl_win_detach(struct sl_win *win, const void *base);

/* Memory that this process cannot load from has no bytes and no base. */
sl_status sl_win_shared_query(struct sl_win *win, int rank, sl_count *bytes, sl_count *unit,
                              void **base);
sl_status sl_win_get_group(struct sl_win *win, struct sl_group **group);
sl_status sl_win_set_info(struct sl_win *win, const struct sl_info *info);
sl_status sl_win_get_info(const struct sl_win *win, struct sl_info **info);

/* Synchronisation. A call that completes operations reports any that a dynamic window's target has
 * refused, as SL_ERR_RMA_RANGE, after it has done all its work. */
sl_status sl_win_fence(int assertion, struct sl_win *win);
sl_status sl_win_post(struct sl_group *group, int assertion, struct sl_win *win);
sl_status sl_win_start(struct sl_group *group, int assertion, struct sl_win *win);
sl_status sl_win_complete(struct sl_win *win);
sl_status sl_win_wait(struct sl_win *win);
sl_status sl_win_test(struct sl_win *win, int *is_over);

sl_status sl_win_lock(enum sl_lock_type type, int rank, int assertion, struct sl_win *win);
sl_status sl_win_unlock(int rank, struct sl_win *win);
sl_status sl_win_lock_all(int assertion, struct sl_win *win);
sl_status sl_win_unlock_all(struct sl_win *win);
sl_status sl_win_flush(int rank, struct sl_win *win);
sl_status sl_win_flush_local(int rank, struct sl_win *win);
sl_status sl_win_flush_all(struct sl_win *win);
sl_status sl_win_flush_local_all(struct sl_win *win);
sl_status sl_win_sync(struct sl_win *win);

/* Operations. With `request` NULL, these are the forms that have none. */
sl_status sl_rput(const void *origin, sl_count origin_count, struct sl_datatype *origin_type,
                  int rank, sl_count displacement, sl_count target_count,
                  struct sl_datatype *target_type, struct sl_win *win, struct sl_request **request);
sl_status sl_rget(void *origin, sl_count origin_count, struct sl_datatype *origin_type, int rank,
                  sl_count displacement, sl_count target_count, struct sl_datatype *target_type,
                  struct sl_win *win, struct sl_request **request);
sl_status sl_raccumulate(const void *origin, sl_count origin_count, struct sl_datatype *origin_type,
                         int rank, sl_count displacement, sl_count target_count,
                         struct sl_datatype *target_type, const struct sl_op *op,
                         struct sl_win *win, struct sl_request **request);

/* With MPI_NO_OP, these two do not look at the origin's buffer, count or type. */
sl_status sl_rget_accumulate(const void *origin, sl_count origin_count,
                             struct sl_datatype *origin_type, void *result, sl_count result_count,
                             struct sl_datatype *result_type, int rank, sl_count displacement,
                             sl_count target_count, struct sl_datatype *target_type,
                             const struct sl_op *op, struct sl_win *win,
                             struct sl_request **request);
sl_status sl_fetch_and_op(const void *origin, void *result, struct sl_datatype *type, int rank,
                          sl_count displacement, const struct sl_op *op, struct sl_win *win);

sl_status sl_compare_and_swap(const void *origin, const void *compare, void *result,
                              struct sl_datatype *type, int rank, sl_count displacement,
                              struct sl_win *win);

static inline sl_status sl_put(const void *origin, sl_count origin_count,
                               struct sl_datatype *origin_type, int rank, sl_count displacement,
                               sl_count target_count, struct sl_datatype *target_type,
                               struct sl_win *win)
{
    return sl_rput(origin, origin_count, origin_type, rank, displacement, target_count, target_type,
                   win, NULL);
}

static inline sl_status sl_get(void *origin, sl_count origin_count, struct sl_datatype *origin_type,
                               int rank, sl_count displacement, sl_count target_count,
                               struct sl_datatype *target_type, struct sl_win *win)
{
    return sl_rget(origin, origin_count, origin_type, rank, displacement, target_count, target_type,
                   win, NULL);
}

static inline sl_status sl_accumulate(const void *origin, sl_count origin_count,
                                      struct sl_datatype *origin_type, int rank,
                                      sl_count displacement, sl_count target_count,
                                      struct sl_datatype *target_type, const struct sl_op *op,
                                      struct sl_win *win)
{
    return sl_raccumulate(origin, origin_count, origin_type, rank, displacement, target_count,
                          target_type, op, win, NULL);
}

static inline sl_status sl_get_accumulate(const void *origin, sl_count origin_count,
                                          struct sl_datatype *origin_type, void *result,
                                          sl_count result_count, struct sl_datatype *result_type,
                                          int rank, sl_count displacement, sl_count target_count,
                                          struct sl_datatype *target_type, const struct sl_op *op,
                                          struct sl_win *win)
{
    return sl_rget_accumulate(origin, origin_count, origin_type, result, result_count, result_type,
                              rank, displacement, target_count, target_type, op, win, NULL);
}

#endif
