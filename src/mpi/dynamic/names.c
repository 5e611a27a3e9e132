/* On its host, a name is an abstract Unix socket, which the kernel removes with its process. A
 * thread tells the port to each caller that runs as the same user. For the job's other hosts, the
 * name is in the launcher's store as well. */
#include "mpi/dynamic/names.h"

#include "base/guest.h"
#include "base/list.h"
#include "base/memory.h"
#include "base/own_user.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "stream/owner.h"
#include "transport/tcp/port_name.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#define WITHDRAWN "-"

enum { HASH_BYTES = 16, KEY_BYTES = 64, RETRY_MS = 10 };

/* A service's name may be any text, so it goes by its hash. */
struct key {
    char text[KEY_BYTES];
};

struct name {
    struct sl_link link;
    struct key key;
    char port[SL_PORT_NAME_BYTES];
    int fd;
    pthread_t teller;
};

static struct sl_list names;

static struct name *name_of(struct sl_link *link)
{
    return SL_CONTAINER_OF(link, struct name, link);
}

static struct key key_of(const char *service)
{
    unsigned char hash[HASH_BYTES];
    char digits[2 * HASH_BYTES + 1];
    crypto_generichash(hash, sizeof hash, (const unsigned char *)service, strlen(service), NULL, 0);
    struct key key;
    snprintf(key.text, sizeof key.text, "sluice-name-%s",
             sodium_bin2hex(digits, sizeof digits, hash, sizeof hash));
    return key;
}

static struct sockaddr_un address_of(const struct key *key)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s-%u", key->text, geteuid());
    return address;
}

static bool is_shared_by_store(void)
{
    return sl_job.has_live_store && sl_job.host_count > 1;
}

static bool find_in_store(const struct key *key, char port[SL_PORT_NAME_BYTES])
{
    char digits[SL_BOOT_VALUE_BYTES];
    return is_shared_by_store() && sl_boot_get(0, key->text, digits) == SL_OK &&
           sodium_hex2bin((unsigned char *)port, SL_PORT_NAME_BYTES, digits, strlen(digits), NULL,
                          NULL, NULL) == 0;
}

static sl_status put_in_store(const struct name *name)
{
    char digits[2 * sizeof name->port + 1];
    sodium_bin2hex(digits, sizeof digits, (const unsigned char *)name->port, sizeof name->port);
    return is_shared_by_store() ? sl_boot_put(name->key.text, digits) : SL_OK;
}

/* Until the socket is shut down. */
static void *tell_callers(void *argument)
{
    const struct name *name = argument;
    for (int fd; (fd = accept4(name->fd, NULL, NULL, SOCK_CLOEXEC)) >= 0 || errno != EINVAL;) {
        if (fd < 0) {
            poll(NULL, 0, RETRY_MS);
            continue;
        }
        if (sl_peer_is_own_user(fd))
            send(fd, name->port, sizeof name->port, MSG_NOSIGNAL);
        close(fd);
    }
    return NULL;
}

/* A child's copy of a socket would keep the name taken, with nobody to answer. */
static void forget_in_child(void)
{
    while (names.first) {
        struct name *name = name_of(names.first);
        sl_list_remove_first(&names);
        close(name->fd);
        free(name);
    }
}

/* Returns an errno. */
static int start_telling(struct name *name)
{
    static bool watches_forks;
    if (!watches_forks)
        watches_forks = pthread_atfork(NULL, NULL, forget_in_child) == 0;
    struct sockaddr_un address = address_of(&name->key);
    name->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (name->fd < 0 || bind(name->fd, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(name->fd, SOMAXCONN) != 0)
        return errno;
    return sl_start_own_thread(&name->teller, "sluice-names", tell_callers, name);
}

sl_status sl_publish_name(const char *service, const struct sl_info *info SL_UNUSED,
                          const char *port)
{
    if (strlen(port) >= SL_PORT_NAME_BYTES)
        return sl_fail(SL_ERR_PORT, "port_name is longer than any that MPI_Open_port gives");
    struct name *name = sl_alloc(sizeof *name);
    *name = (struct name){.key = key_of(service), .fd = -1};
    memcpy(name->port, port, strlen(port));
    int error =
        find_in_store(&name->key, (char[SL_PORT_NAME_BYTES]){0}) ? EADDRINUSE : start_telling(name);
    if (error == 0) {
        sl_list_append(&names, &name->link);
        return put_in_store(name);
    }
    if (name->fd >= 0)
        close(name->fd);
    free(name);
    return sl_fail(SL_ERR_SERVICE, "cannot publish '%.100s': %s", service,
                   error == EADDRINUSE ? "it is published already" : strerror(error));
}

static sl_status withdraw(struct name *name)
{
    sl_status status = is_shared_by_store() ? sl_boot_put(name->key.text, WITHDRAWN) : SL_OK;
    shutdown(name->fd, SHUT_RDWR);
    pthread_join(name->teller, NULL);
    close(name->fd);
    free(name);
    return status;
}

sl_status sl_unpublish_name(const char *service, const struct sl_info *info SL_UNUSED,
                            const char *port)
{
    struct key key = key_of(service);
    for (struct sl_link *link = names.first; link; link = link->next) {
        struct name *name = name_of(link);
        if (strcmp(name->key.text, key.text) == 0 && strcmp(name->port, port) == 0) {
            sl_list_remove(&names, link);
            return withdraw(name);
        }
    }
    return sl_fail(SL_ERR_SERVICE, "this process has not published '%.100s' for that port",
                   service);
}

void sl_names_stop(void)
{
    while (names.first) {
        struct name *name = name_of(names.first);
        sl_list_remove_first(&names);
        withdraw(name);
    }
}

/* A publisher that has been stopped is waited for as long as a silent host. */
static bool ask(int fd, const struct key *key, char port[SL_PORT_NAME_BYTES])
{
    struct sockaddr_un address = address_of(key);
    struct timeval limit = {.tv_sec = sl_settings.peer_timeout_s};
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    if (TEMP_FAILURE_RETRY(connect(fd, (struct sockaddr *)&address, sizeof address)) != 0 ||
        !sl_peer_is_own_user(fd))
        return false;
    return TEMP_FAILURE_RETRY(recv(fd, port, SL_PORT_NAME_BYTES, MSG_WAITALL)) ==
           SL_PORT_NAME_BYTES;
}

sl_status sl_lookup_name(const char *service, const struct sl_info *info SL_UNUSED, char *port)
{
    struct key key = key_of(service);
    char found[SL_PORT_NAME_BYTES] = "";
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return sl_fail_errno("cannot look up '%.100s'", service);
    unsigned depth = sl_engine_step_out();
    bool is_on_host = ask(fd, &key, found);
    sl_engine_step_in(depth);
    close(fd);
    if (!is_on_host && !find_in_store(&key, found))
        return sl_fail(SL_ERR_NAME, "no port is published as '%.100s'", service);
    snprintf(port, SL_PORT_NAME_BYTES, "%.*s", SL_PORT_NAME_BYTES - 1, found);
    return SL_OK;
}
