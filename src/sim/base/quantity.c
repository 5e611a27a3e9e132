#include "sim/base/quantity.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct unit {
    const char *names[6];
    double factor;
};

/* Each ends with a factor of 0. */
static const struct unit PLAIN[] = {{{""}, 1}, {{"%"}, 0.01}, {{0}, 0}};
static const struct unit TIMES[] = {{{"ps"}, 1},      {{"ns"}, SIM_NS}, {{"us", "µs"}, SIM_US},
                                    {{"ms"}, SIM_MS}, {{"s"}, SIM_S},   {{0}, 0}};
static const struct unit RATES[] = {{{"M", "Mb/s", "Mbps", "Mbit", "Mbit/s"}, 1e-3},
                                    {{"G", "Gb/s", "Gbps", "Gbit", "Gbit/s"}, 1},
                                    {{"T", "Tb/s", "Tbps", "Tbit", "Tbit/s"}, 1e3},
                                    {{""}, 1},
                                    {{0}, 0}};

/* NaN if the text is no number in one of these units. */
static double read_scaled(const char *text, const struct unit *units)
{
    char *rest;
    double number = strtod(text, &rest);
    if (rest == text)
        return NAN;
    for (; units->factor != 0; units++)
        if (sl_find_word(rest, units->names) >= 0)
            return number * units->factor;
    return number == 0 && !*rest ? 0 : NAN;
}

static double read_any(enum sim_quantity quantity, const char *text)
{
    int64_t whole;
    switch (quantity) {
    case SIM_WHOLE:
        return sl_parse_integer(text, INT64_MIN, INT64_MAX, &whole) ? (double)whole : NAN;
    case SIM_BYTES:
        return sl_parse_bytes(text, &whole) ? (double)whole : NAN;
    case SIM_TIME:
        return round(read_scaled(text, TIMES));
    case SIM_RATE:
        /* Case does not count, so 12.5GB/s would pass for bits. */
        return strstr(text, "B/s") || strstr(text, "Bps") ? NAN : read_scaled(text, RATES);
    default:
        return read_scaled(text, PLAIN);
    }
}

static sl_status refuse(enum sim_quantity quantity, const char *what, const char *text,
                        double least, double most)
{
    static const char *const NOUNS[] = {[SIM_WHOLE] = "a whole number",
                                        [SIM_BYTES] = "a number of bytes",
                                        [SIM_NUMBER] = "a number",
                                        [SIM_RATE] = "a rate in gigabits a second"};
    char from[SIM_TIME_TEXT], to[SIM_TIME_TEXT];
    if (quantity == SIM_TIME)
        return sl_fail(SL_ERR_ARG, "%s takes a time with its unit, from %s to %s, not '%s'", what,
                       sim_format_time(least, from), sim_format_time(most, to), text);
    return sl_fail(SL_ERR_ARG, "%s takes %s from %.10g to %.10g, not '%s'", what, NOUNS[quantity],
                   least, most, text);
}

sl_status sim_quantity_read(enum sim_quantity quantity, const char *what, const char *text,
                            double least, double most, void *out)
{
    double value = read_any(quantity, text);
    if (!(value >= least && value <= most))
        return refuse(quantity, what, text, least, most);
    if (quantity == SIM_WHOLE || quantity == SIM_BYTES)
        *(int *)out = (int)value;
    else if (quantity == SIM_TIME)
        *(int64_t *)out = (int64_t)value;
    else
        *(double *)out = value;
    return SL_OK;
}

char *sim_format_time(double ps, char text[SIM_TIME_TEXT])
{
    const struct unit *unit = TIMES;
    while (unit[1].factor != 0 && ps >= unit[1].factor)
        unit++;
    snprintf(text, SIM_TIME_TEXT, "%.4g %s", ps / unit->factor, unit->names[0]);
    return text;
}
