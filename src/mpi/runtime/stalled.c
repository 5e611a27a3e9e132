#include "mpi/runtime/stalled.h"

#include "mpi/coll/watch.h"
#include "mpi/deadlock/deadlock.h"
#include "mpi/fault/watch.h"
#include "mpi/p2p/snapshot.h"
#include "mpi/p2p/stall.h"
#include "mpi/wait/await.h"

int64_t sl_attend_to_stall(bool will_sleep)
{
    int64_t again_ns = sl_faults_watch();
    sl_snapshot_if_due();
    again_ns = sl_sooner(again_ns, sl_stall_apply_rule());
    again_ns = sl_sooner(again_ns, sl_runs_review());
    again_ns = sl_sooner(again_ns, sl_await_watch(will_sleep, sl_requests.made_count));
    return sl_sooner(again_ns, sl_deadlock_watch());
}
