/* The SLUICE_* settings: one table feeds parsing, `sluice info`, MPI_T and the reference page. */
#ifndef SL_BASE_SETTINGS_H
#define SL_BASE_SETTINGS_H
#include "base/status.h"

#include <stdint.h>

enum sl_credit_mode { SL_CREDITS_ON_DEMAND, SL_CREDITS_STATIC };
enum sl_transport_choice {
    SL_TRANSPORT_AUTO,
    SL_TRANSPORT_SHM,
    SL_TRANSPORT_TCP,
    SL_TRANSPORT_FABRIC,
    SL_TRANSPORT_UDP,
    SL_TRANSPORT_SHM_UDP
};
enum sl_authentication { SL_AUTHENTICATE_HEADERS, SL_AUTHENTICATE_ALL };
enum sl_congestion_choice {
    SL_CONGESTION_SWIFT,
    SL_CONGESTION_DCTCP,
    SL_CONGESTION_DCQCN,
    SL_CONGESTION_MVCM,
    SL_CONGESTION_RLCC,
    SL_CONGESTION_NONE
};

struct sl_settings {
    const char *algorithm;
    int64_t authenticate; /* enum sl_authentication */
    int64_t budget_bytes;
    int64_t budget_ceiling_bytes;
    int64_t budget_limit_bytes;
    int64_t check;      /* 0 or 1 */
    int64_t congestion; /* enum sl_congestion_choice */
    int64_t credits;    /* enum sl_credit_mode */
    int64_t deadlock_ms, suspect_ms;
    const char *offload;
    const char *interfaces; /* Not to be freed. */
    int64_t peer_timeout_s;
    const char *records;
    const char *report;
    int64_t reproducible; /* 0 or 1 */
    const char *trace;
    const char *tuning;
    int64_t transport; /* enum sl_transport_choice */
    int64_t swap;      /* 0 or 1 */
};

/* Valid after sl_settings_load. */
extern struct sl_settings sl_settings;

enum sl_setting_type {
    SL_SETTING_BYTES,
    SL_SETTING_NUMBER,
    SL_SETTING_CHOICE,
    SL_SETTING_SWITCH,
    SL_SETTING_TEXT
};

/* When the program itself may change a setting, through MPI_T. */
enum sl_override {
    SL_OVERRIDE_NEVER, /* As for all that mpiexec acts on. */
    SL_OVERRIDE_AT_START,
    SL_OVERRIDE_AT_START_ALIKE, /* To the same value on all ranks. */
    SL_OVERRIDE_ANY_TIME
};

struct sl_setting {
    const char *name;
    enum sl_setting_type type;
    enum sl_override override;
    int64_t *value;
    const char **text; /* In place of `value`, for SL_SETTING_TEXT. Its user checks it. */
    const char *takes; /* What such a text may be. */
    const char *default_text;
    const char *help;
    const char *const *choices; /* Ends with NULL; the value is a position in it. */
    int64_t least, most;        /* For a number. */
};

/* Ends with a row whose name is NULL. */
extern const struct sl_setting sl_setting_table[];

/* Sets every setting from an environment, as in `environ`, or else to its default. */
sl_status sl_settings_load(char *const *environment);

/* Each gives a setting a valid value, which later loads leave alone. A text is copied, and an empty
 * one means the default. */
void sl_setting_override(const struct sl_setting *setting, int64_t value);
void sl_setting_override_text(const struct sl_setting *setting, const char *text);

/* Warns of each SLUICE_ name that is no setting, and suggests the nearest that is. */
void sl_settings_warn_unknown(char *const *environment);

enum { SL_SETTING_TEXT_BYTES = 128 };

/* Writes the current value as a user would set it. */
void sl_setting_format(const struct sl_setting *setting, char text[SL_SETTING_TEXT_BYTES]);

/* Writes what the setting may be, as in "on or off". */
void sl_setting_format_allowed(const struct sl_setting *setting, char text[SL_SETTING_TEXT_BYTES]);

/* The part of SLUICE_PEER_TIMEOUT that silence may take: the rest is for ending the job. Before the
 * settings are loaded, it is that of the default. */
int64_t sl_patience_ns(void);

#endif
