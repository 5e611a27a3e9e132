/* TCP for outsiders, beside a job's own network of another kind. */
#ifndef SL_TRANSPORT_BESIDE_H
#define SL_TRANSPORT_BESIDE_H
#include "transport/network.h"

/* A network that is both. They have been started, and their doors are open. */
const struct sl_network *sl_tcp_beside(const struct sl_network *own);

#endif
