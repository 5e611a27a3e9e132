/* Anyone in the network namespace can reach an abstract Unix socket, so each end checks the other.
 */
#ifndef SL_BASE_OWN_USER_H
#define SL_BASE_OWN_USER_H
#include <stdbool.h>
#include <sys/socket.h>
#include <unistd.h>

static inline bool sl_peer_is_own_user(int connection)
{
    struct ucred peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           peer.uid == geteuid();
}

#endif
