/* What is known of each peer. A rank that this one never exchanges a frame with costs a pointer. */
#ifndef SL_TRANSPORT_FABRIC_PEER_H
#define SL_TRANSPORT_FABRIC_PEER_H
#include "transport/deliver.h"
#include "transport/fabric/endpoint.h"

enum sl_loan_state { SL_LOAN_NONE, SL_LOAN_REGISTERED, SL_LOAN_SENT, SL_LOAN_RETURNED };

struct sl_fabric_peer {
    int rank;
    fi_addr_t address; /* FI_ADDR_NOTAVAIL until sl_fabric_address_of. */

    unsigned char tag_to[SL_FRAME_TAG_BYTES];
    uint64_t frames_sent;
    int sends_held;
    enum sl_loan_state loan_state;
    struct sl_fabric_region lent;

    unsigned char tag_from[SL_FRAME_TAG_BYTES];
    uint64_t frames_taken;
    struct sl_incoming incoming;
    bool is_lending; /* From its loan until this rank has sent the return. */
    struct sl_frame_loan borrowed;
    struct sl_link pull_link;
};

/* Gives the endpoint's address to the launcher. */
sl_status sl_fabric_start_peers(void);
void sl_fabric_stop_peers(void);

struct sl_fabric_peer *sl_fabric_peer(int rank);

/* As sl_transport_describe. */
bool sl_fabric_describe_peer(struct sl_logged_connection *logged);

/* The first call for a peer asks the launcher. */
fi_addr_t sl_fabric_address_of(struct sl_fabric_peer *peer);

/* At the first frame in each direction: keeps from exec the socket that may have been opened. */
SL_COLD void sl_fabric_note_contact(const struct sl_fabric_peer *peer);

/* Takes the result of posting a send or a read, and counts it as unfinished. Returns false if it
 * is to be tried again later. */
bool sl_fabric_was_posted(const struct sl_fabric_peer *peer, ssize_t result);

#endif
