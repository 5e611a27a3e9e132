/* Takes the place of the PMIx client in a build that lacks its headers. */
#include "boot/launcher.h"

static sl_status refuse(void)
{
    return sl_fail(SL_ERR_OTHER,
                   "the launcher speaks PMIx, and this Sluice was built without libpmix's headers; "
                   "use Sluice's mpiexec, mpiexec.hydra or srun --mpi=pmi2");
}

const struct sl_launcher sl_pmix_launcher = {.start = refuse};
