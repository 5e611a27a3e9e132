#include "launch/hostfile.h"

#include "base/buffer.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "launch/plan.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BLANKS " \t"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum { UNSAID = -1 };

static bool is_plain(const char *text, size_t length)
{
    return strspn(text, LETTERS) > 0 && strspn(text, LETTERS ".-") == length;
}

static bool is_ipv6_address(const char *text)
{
    struct in6_addr address;
    return inet_pton(AF_INET6, text, &address) == 1;
}

static bool is_host_name(const char *name)
{
    const char *at = strchr(name, '@'), *host = at ? at + 1 : name;
    return strlen(name) < SL_HOST_NAME_BYTES && (!at || is_plain(name, (size_t)(at - name))) &&
           (is_plain(host, strlen(host)) || is_ipv6_address(host));
}

static sl_status take_slots(const char *text, int *out)
{
    int64_t slots;
    if (*out != UNSAID)
        return sl_fail(SL_ERR_ARG, "the slots are given twice");
    if (!text || !sl_parse_integer(text, 0, SL_MAX_RANKS, &slots))
        return sl_fail(SL_ERR_ARG, "slots are a number from 0 to %d, not '%.40s'", SL_MAX_RANKS,
                       text ? text : "");
    *out = (int)slots;
    return SL_OK;
}

/* Takes NAME, NAME:SLOTS, an IPv6 address, or [ADDRESS]:SLOTS. The slots may be the next word. */
static sl_status take_host(char *word, char **rest, struct sl_host_entry *entry)
{
    char *end = strchr(word, ']'), *colon = strrchr(word, ':');
    if (*word == '[' && end && (!end[1] || end + 1 == colon)) {
        word++;
        *end = '\0';
        colon = end[1] ? colon : NULL;
    } else if (colon != strchr(word, ':')) {
        colon = NULL;
    }
    if (colon)
        *colon = '\0';
    if (!is_host_name(word))
        return sl_fail(SL_ERR_ARG, "'%.64s' is no host's name", word);
    entry->name = word;
    if (!colon)
        return SL_OK;
    return take_slots(colon[1] ? colon + 1 : strtok_r(NULL, BLANKS, rest), &entry->slots);
}

static sl_status take_attributes(char **rest, struct sl_host_entry *entry)
{
    static const char *const KEYS[] = {"slots", "max_slots", "max-slots", NULL};
    sl_status status = SL_OK;
    for (const char *key; status == SL_OK && (key = strtok_r(NULL, BLANKS "=", rest));) {
        int position = sl_find_word(key, KEYS);
        if (position < 0)
            return sl_fail(SL_ERR_ARG, "write HOST, HOST:N or HOST slots=N, without '%.40s'", key);
        status = take_slots(strtok_r(NULL, BLANKS "=", rest),
                            position == 0 ? &entry->slots : &entry->most);
    }
    return status;
}

static sl_status add_entry(char *text, struct sl_host_list *list)
{
    char *rest, *word = strtok_r(text, BLANKS, &rest);
    if (!word)
        return SL_OK;
    struct sl_host_entry entry = {.slots = UNSAID, .most = UNSAID};
    sl_status status = take_host(word, &rest, &entry);
    if (status == SL_OK)
        status = take_attributes(&rest, &entry);
    if (entry.slots == UNSAID)
        entry.slots = entry.most == UNSAID ? 1 : entry.most;
    if (status != SL_OK || entry.slots == 0)
        return status;
    if (entry.most != UNSAID && entry.most < entry.slots)
        return sl_fail(SL_ERR_ARG, "max_slots is less than slots");
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 1;
        list->entries = sl_resize(list->entries, list->capacity, sizeof entry);
    }
    list->entries[list->count++] =
        (struct sl_host_entry){sl_copy_text(entry.name), entry.slots, SL_MAX(entry.most, 0)};
    return SL_OK;
}

/* Says where a failure lies, if there was one. */
static sl_status conclude(sl_status status, const char *origin, const char *unit, int position,
                          const struct sl_host_list *list)
{
    if (status == SL_OK)
        return list->count > 0 ? SL_OK : sl_fail(SL_ERR_ARG, "%.100s names no host", origin);
    char cause[SL_FAILURE_TEXT_BYTES];
    snprintf(cause, sizeof cause, "%s", sl_failure_text());
    return sl_fail(status, "%.100s, %s %d: %s", origin, unit, position, cause);
}

sl_status sl_hosts_parse_word(const char *word, const char *origin, struct sl_host_list *list)
{
    char *text = sl_copy_text(word), *rest = text;
    sl_status status = SL_OK;
    int position = 0;
    for (; rest && status == SL_OK; position++)
        status = add_entry(strsep(&rest, ",\n"), list);
    free(text);
    return conclude(status, origin, "entry", position, list);
}

sl_status sl_hosts_parse_lines(const char *bytes, size_t length, const char *origin,
                               struct sl_host_list *list)
{
    if (length > SL_HOSTFILE_BYTES)
        return sl_fail(SL_ERR_ARG, "%.100s is longer than a hostfile may be, %d MiB", origin,
                       (int)(SL_HOSTFILE_BYTES / SL_MIB));
    if (memchr(bytes, '\0', length))
        return sl_fail(SL_ERR_ARG, "%.100s is not plain text; save it as UTF-8", origin);
    char *text = sl_format("%.*s", (int)length, bytes), *line = text;
    sl_status status = SL_OK;
    int number = 0;
    for (; *line && status == SL_OK; number++) {
        /* Files that were joined with cat have a mark each. */
        if (strncmp(line, SL_BYTE_ORDER_MARK, strlen(SL_BYTE_ORDER_MARK)) == 0)
            line += strlen(SL_BYTE_ORDER_MARK);
        char *end = line + strcspn(line, "\r\n");
        char *next = end + (*end != '\0') + (strncmp(end, "\r\n", 2) == 0);
        line[strcspn(line, "#\r\n")] = '\0';
        status = add_entry(line, list);
        line = next;
    }
    free(text);
    return conclude(status, origin, "line", number, list);
}

sl_status sl_hosts_read(int fd, const char *origin, struct sl_host_list *list)
{
    enum { READ_BYTES = 64 * SL_KIB };
    struct sl_buffer text = {0};
    ssize_t got;
    do {
        got = read(fd, sl_buffer_reserve(&text, READ_BYTES), READ_BYTES);
        text.length += (size_t)SL_MAX(got, 0);
    } while (got > 0 && text.length <= SL_HOSTFILE_BYTES);
    sl_status status = got < 0
                           ? sl_fail(SL_ERR_ARG, "cannot read %.100s: %s", origin, strerror(errno))
                           : sl_hosts_parse_lines(text.bytes, text.length, origin, list);
    sl_buffer_clear(&text);
    return status;
}

void sl_hosts_release(struct sl_host_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->entries[i].name);
    free(list->entries);
    *list = (struct sl_host_list){0};
}
