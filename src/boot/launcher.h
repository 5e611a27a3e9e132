/* What boot.c needs of each way to reach a launcher. Private to this folder. */
#ifndef SL_BOOT_LAUNCHER_H
#define SL_BOOT_LAUNCHER_H
#include "boot/boot.h"

/* The operations keep the contracts of their namesakes in boot.h. Keys and values are words that
 * fit, and a process makes one call at a time, but for abort. */
struct sl_launcher {
    /* Fills sl_job, which has only the rank and size of an earlier start, or else 0 and 1. May
     * leave the hosts unknown, as 0. */
    sl_status (*start)(void);
    sl_status (*put)(const char *key, const char *value);
    sl_status (*barrier)(void);
    sl_status (*get)(int owner, const char *key, char value[SL_BOOT_VALUE_BYTES]);
    sl_status (*finish)(void);
    void (*abort)(int exit_code);
    sl_status (*host_name)(int rank, char name[SL_BOOT_VALUE_BYTES]); /* May be NULL. */
};

extern const struct sl_launcher sl_pmi_launcher, sl_pmix_launcher;
extern const struct sl_launcher sl_no_launcher; /* Has no start and no abort. */

/* A variable's value, or -1 if it is unset or no natural number. */
int sl_boot_variable(const char *name);

/* The failure of a get. */
sl_status sl_boot_unpublished(const char *key);

#endif
