/* Means and shares of what may be nothing. */
#ifndef SL_SIM_BASE_RATIO_H
#define SL_SIM_BASE_RATIO_H

static inline double sim_ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

#endif
