/* Active-target synchronisation: fences, and post, start, complete and wait. */
#include "mpi/coll/agreement.h"
#include "mpi/coll/coll.h"
#include "mpi/rma/origin.h"
#include "mpi/wait/await.h"

/* These two must be given by all members or by none. */
static sl_status check_assertions(int assertion, struct sl_win *win)
{
    struct sl_agreed_terms terms = {
        .each = {{"MPI_MODE_NOPRECEDE", .number = (assertion & SL_MODE_NOPRECEDE) != 0},
                 {"MPI_MODE_NOSUCCEED", .number = (assertion & SL_MODE_NOSUCCEED) != 0}}};
    return sl_check_terms(win->comm, SL_FORM_WIN_FENCE, &terms);
}

/* Each origin has its own operations confirmed, so a fence costs a barrier, and a round trip to
 * each target that was written to by message. Nobody needs to know who has written to it. */
sl_status sl_win_fence(int assertion, struct sl_win *win)
{
    sl_status status = sl_win_require_at_most_fenced(win);
    if (status == SL_OK && SL_UNLIKELY(sl_settings.check))
        status = check_assertions(assertion, win);
    if (status != SL_OK)
        return status;
    sl_origin_confirm_all(win);
    sl_origin_wait_all(win);
    win->is_open_to_all = !(assertion & SL_MODE_NOSUCCEED);
    win->epoch = win->is_open_to_all ? SL_FENCED : SL_NO_EPOCH;
    win->is_used = false;
    sl_declare(win->comm, SL_FORM_WIN_FENCE);
    status = sl_barrier(win->comm);
    return status == SL_OK ? sl_origin_report(win) : status;
}

static int rank_in_window(const struct sl_win *win, const struct sl_group *group, int member)
{
    return sl_group_find(win->comm->group, sl_group_peer(group, member));
}

static struct sl_target *target_of(const struct sl_win *win, const struct sl_group *group,
                                   int member)
{
    return &win->targets[rank_in_window(win, group, member)];
}

static sl_status check_group(const struct sl_win *win, const struct sl_group *group)
{
    for (int member = 0; member < group->size; member++)
        if (rank_in_window(win, group, member) == SL_UNDEFINED)
            return sl_fail(SL_ERR_GROUP, "rank %d of the group is not in the window", member);
    return SL_OK;
}

sl_status sl_win_post(struct sl_group *group, int assertion, struct sl_win *win)
{
    if (win->is_posted)
        return sl_fail(SL_ERR_RMA_SYNC, "the last MPI_Win_post has had no MPI_Win_wait");
    sl_status status = check_group(win, group);
    if (status != SL_OK)
        return status;
    win->is_posted = true;
    win->completions_due += group->size;
    for (int member = 0; !(assertion & SL_MODE_NOCHECK) && member < group->size; member++)
        sl_send_rma_note(target_of(win, group, member), SL_NOTE_POSTED);
    return SL_OK;
}

struct awaited_post {
    const struct sl_win *win;
    const struct sl_target *target;
};

static bool has_posted(void *post)
{
    return ((struct awaited_post *)post)->target->posts > 0;
}

static void need_post(void *argument, struct sl_need_visitor *visitor)
{
    const struct awaited_post *post = argument;
    visitor->visit(visitor, (struct sl_need){.kind = SL_NEED_POST,
                                             .peer = post->target->peer,
                                             .comm = post->win->comm});
}

/* Uses up none of the posts, so that a failure leaves the window as it was. */
static sl_status await_posts(const struct sl_win *win, const struct sl_group *group)
{
    static const struct sl_await_class class = {.is_over = has_posted, .visit_needs = need_post};
    sl_status status = SL_OK;
    for (int member = 0; status == SL_OK && member < group->size; member++) {
        struct awaited_post post = {win, target_of(win, group, member)};
        if (!has_posted(&post))
            status = sl_await(&class, &post);
    }
    return status;
}

sl_status sl_win_start(struct sl_group *group, int assertion, struct sl_win *win)
{
    sl_status status = sl_win_require_no_access(win, false);
    if (status == SL_OK)
        status = check_group(win, group);
    if (status == SL_OK && !(assertion & SL_MODE_NOCHECK))
        status = await_posts(win, group);
    if (status != SL_OK)
        return status;
    win->epoch = SL_STARTED;
    win->is_open_to_all = false;
    win->started = sl_group_share(group);
    for (int member = 0; member < group->size; member++) {
        struct sl_target *target = target_of(win, group, member);
        if (!(assertion & SL_MODE_NOCHECK))
            target->posts--;
        target->is_open = true;
    }
    return SL_OK;
}

/* A target hears of the completion after it has served the operations, so only the refusals of a
 * dynamic window call for a confirmation. */
sl_status sl_win_complete(struct sl_win *win)
{
    if (win->epoch != SL_STARTED)
        return sl_fail(SL_ERR_RMA_SYNC, "no MPI_Win_start awaits its MPI_Win_complete");
    if (win->flavor == SL_WIN_DYNAMIC)
        sl_origin_confirm_all(win);
    sl_origin_wait_all(win);
    for (int member = 0; member < win->started->size; member++) {
        struct sl_target *target = target_of(win, win->started, member);
        target->is_open = false;
        sl_send_rma_note(target, SL_NOTE_COMPLETED);
    }
    sl_group_release(win->started);
    win->epoch = SL_NO_EPOCH;
    return sl_origin_report(win);
}

static bool have_all_completed(void *win)
{
    return ((struct sl_win *)win)->completions_due <= 0;
}

static void need_completion(void *win, struct sl_need_visitor *visitor)
{
    visitor->visit(visitor, (struct sl_need){.kind = SL_NEED_COMPLETE,
                                             .peer = SL_ANY_SOURCE,
                                             .comm = ((struct sl_win *)win)->comm});
}

static sl_status require_posted(const struct sl_win *win)
{
    return win->is_posted ? SL_OK : sl_fail(SL_ERR_RMA_SYNC, "no MPI_Win_post is under way");
}

sl_status sl_win_wait(struct sl_win *win)
{
    sl_status status = require_posted(win);
    if (status != SL_OK)
        return status;
    static const struct sl_await_class class = {.is_over = have_all_completed,
                                                .visit_needs = need_completion};
    if (!have_all_completed(win))
        status = sl_await(&class, win);
    win->is_posted = false;
    return status;
}

sl_status sl_win_test(struct sl_win *win, int *is_over)
{
    sl_status status = require_posted(win);
    if (status != SL_OK)
        return status;
    *is_over = sl_engine_test(have_all_completed, win);
    win->is_posted = !*is_over;
    return SL_OK;
}
