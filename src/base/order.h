/* Comparisons for qsort. */
#ifndef SL_BASE_ORDER_H
#define SL_BASE_ORDER_H

static inline int sl_compare_doubles(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

#endif
