/* Numbers with units, as people type them. Blanks around them and case do not count. */
#ifndef SL_SIM_BASE_QUANTITY_H
#define SL_SIM_BASE_QUANTITY_H
#include "base/status.h"
#include "sim/base/units.h"

enum sim_quantity {
    SIM_WHOLE,  /* An int. */
    SIM_BYTES,  /* An int, with an optional K, M or G. */
    SIM_NUMBER, /* A double, with an optional %. */
    SIM_TIME,   /* An int64_t of picoseconds, from ps, ns, us, ms or s. */
    SIM_RATE    /* A double of Gb/s, which is also the unit if none is given. */
};

/* Stores the quantity in a variable of its type. A failure names `what` and the range. */
sl_status sim_quantity_read(enum sim_quantity quantity, const char *what, const char *text,
                            double least, double most, void *out);

enum { SIM_TIME_TEXT = 24 };

/* As "1.5 us". Returns `text`. */
char *sim_format_time(double ps, char text[SIM_TIME_TEXT]);

#endif
