#include "sim/trace/building.h"

sl_status sim_otf2_read(SL_UNUSED struct sim_builder *builder, SL_UNUSED const char *anchor_path)
{
    return sl_fail(SL_ERR_OTHER, "this Sluice was built without OTF2 3, and reads only GOAL");
}
