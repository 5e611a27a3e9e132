/* Simulated time is a count of picoseconds, which lasts for a hundred days. */
#ifndef SL_SIM_BASE_UNITS_H
#define SL_SIM_BASE_UNITS_H
#include <stdint.h>

#define SIM_NS INT64_C(1000)
#define SIM_US (1000 * SIM_NS)
#define SIM_MS (1000 * SIM_US)
#define SIM_S (1000 * SIM_MS)
#define SIM_LONGEST_PS (100000 * SIM_S) /* A few of these still fit. */
#define SIM_NEVER INT64_MAX

static inline double sim_ps_per_byte(double gbps)
{
    return 8.0 * SIM_NS / gbps;
}

#endif
