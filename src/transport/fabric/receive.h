/* Receiving: frames are checked, put back in the order of their sending, and delivered. */
#ifndef SL_TRANSPORT_FABRIC_RECEIVE_H
#define SL_TRANSPORT_FABRIC_RECEIVE_H

void sl_fabric_start_receiving(void);

/* Gives the provider the buffers that are free, as far as it takes them. */
void sl_fabric_post_receives(void);

#endif
