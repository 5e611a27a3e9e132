/* Lists of hosts as people write them, in a file or in one word of the command line.
 *
 * Any bytes are safe to parse. A name that is accepted is no option and means nothing to a shell.
 */
#ifndef SL_LAUNCH_HOSTFILE_H
#define SL_LAUNCH_HOSTFILE_H
#include "base/status.h"

#include <stddef.h>

enum { SL_HOST_NAME_BYTES = 256, SL_HOSTFILE_BYTES = 4 * SL_MIB };

/* Zeroed, it is empty. A host may have several entries. */
struct sl_host_list {
    struct sl_host_entry {
        char *name;
        int slots;
        int most; /* From max_slots, or 0 for no limit. */
    } * entries;
    size_t count, capacity;
};

/* Each adds to the list, and fails with SL_ERR_ARG unless that then has a slot. `origin` names the
 * text in a failure. */
sl_status sl_hosts_parse_word(const char *word, const char *origin, struct sl_host_list *list);
sl_status sl_hosts_parse_lines(const char *bytes, size_t length, const char *origin,
                               struct sl_host_list *list);
sl_status sl_hosts_read(int fd, const char *origin, struct sl_host_list *list);

void sl_hosts_release(struct sl_host_list *list);

#endif
