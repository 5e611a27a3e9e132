#include "mpi/phase/phase.h"

#include "boot/boot.h"

#include <stdlib.h>

_Atomic enum sl_phase sl_phase, sl_world_phase;
_Atomic uint8_t sl_detours = SL_DETOUR_NOT_RUNNING;
enum sl_layers sl_layers;

void sl_insist(sl_status status)
{
    if (status == SL_OK)
        return;
    sl_warn("%s", sl_failure_text());
    sl_end_job(EXIT_FAILURE);
}

void sl_end_job(int exit_code)
{
    sl_boot_abort(exit_code);
}
