/* The PMI-1 wire format, for both of its ends: lines of key=value fields, parted by blanks.
 *
 * No I/O. Any bytes are safe to parse. */
#ifndef SL_BOOT_PMI_H
#define SL_BOOT_PMI_H
#include <stdbool.h>
#include <stddef.h>

/* The sizes that launchers agree on, each with its terminator. */
enum {
    SL_PMI_NAME_BYTES = 256,
    SL_PMI_KEY_BYTES = 64,
    SL_PMI_VALUE_BYTES = 1024,
    SL_PMI_LINE_BYTES = 2048,
    SL_PMI_MAX_FIELDS = 12
};

struct sl_pmi_line {
    char text[SL_PMI_LINE_BYTES]; /* Cut into the fields' strings. */
    int field_count;
    struct sl_pmi_field {
        const char *key, *value;
    } fields[SL_PMI_MAX_FIELDS];
};

/* Parses a line, given without its newline. A field named `message` runs to the line's end.
 * Returns false unless the line fits and starts with the field `cmd`. */
bool sl_pmi_parse(const char *bytes, size_t length, struct sl_pmi_line *line);

/* The value of a field, or "" if there is none. */
const char *sl_pmi_text(const struct sl_pmi_line *line, const char *key);

/* The value of a field, or `otherwise` if there is none or it is no int. */
int sl_pmi_number(const struct sl_pmi_line *line, const char *key, int otherwise);

/* Writes the host that a PMI_process_mapping gives each rank. Returns false, with `host_of` spoilt,
 * if the mapping is malformed or puts a rank on a host whose number is not below `ranks`. */
bool sl_pmi_map_ranks(const char *mapping, int ranks, int *host_of);

/* The exit status for an abort's code. Only 8 bits survive, and 256 must not pass for success. */
static inline int sl_pmi_exit_status(int code)
{
    return code != 0 && (code & 0xff) == 0 ? 1 : code & 0xff;
}

#endif
