/* Whatever a list of hosts holds, the names that come of it are harmless on a command line. */
#include "fuzz_target.h"

#include "base/buffer.h"
#include "launch/hostfile.h"
#include "launch/plan.h"

#include <stdlib.h>
#include <string.h>

static void check_entries(struct sl_host_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        const char *name = list->entries[i].name;
        int slots = list->entries[i].slots;
        if (slots < 1 || slots > SL_MAX_RANKS || !*name || strlen(name) >= SL_HOST_NAME_BYTES ||
            *name == '-' || strstr(name, "@-") ||
            strpbrk(name, " \t\r\n,;&|<>()[]{}$`'\"\\*?!#~=%/"))
            abort();
    }
    sl_hosts_release(list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length)
{
    struct sl_buffer text = {0};
    sl_buffer_append(&text, data, length);
    sl_buffer_append(&text, "", 1);
    struct sl_host_list list = {0};
    sl_hosts_parse_lines(text.bytes, length, "f", &list);
    check_entries(&list);
    sl_hosts_parse_word(text.bytes, "-H", &list);
    check_entries(&list);
    sl_buffer_clear(&text);
    return 0;
}
