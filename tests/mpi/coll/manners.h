/* Calling a collective in each of its three forms. */
#ifndef TESTS_MPI_COLL_MANNERS_H
#define TESTS_MPI_COLL_MANNERS_H
#include "support/job.h"

enum manner { BLOCKING, NONBLOCKING, PERSISTENT, MANNER_COUNT };

/* Makes the call, or only its request. `name` and `Name` are as in bcast and Bcast. */
#define BEGIN(manner, request, name, Name, ...)                    \
    ((manner) == BLOCKING      ? MPI_##Name(__VA_ARGS__)           \
     : (manner) == NONBLOCKING ? MPI_I##name(__VA_ARGS__, request) \
                               : MPI_##Name##_init(__VA_ARGS__, MPI_INFO_NULL, request))

/* Does what remains after BEGIN. */
static inline void finish(enum manner manner, MPI_Request *request)
{
    if (manner == PERSISTENT)
        MPI_Start(request);
    if (manner != BLOCKING)
        MPI_Wait(request, MPI_STATUS_IGNORE);
    if (manner == PERSISTENT)
        MPI_Request_free(request);
}

#define COLLECTIVE(manner, ...)                                             \
    do {                                                                    \
        MPI_Request its_request;                                            \
        CHECK_EQUAL(BEGIN(manner, &its_request, __VA_ARGS__), MPI_SUCCESS); \
        finish(manner, &its_request);                                       \
    } while (0)

#endif
