#include "mpi/p2p/receipt.h"

#include "mpi/p2p/send.h"

enum { MOST_RECEIPTS = 8192 };

struct sl_request *sl_spare_receipts;
static int receipt_count;

bool sl_receipts_grow(void)
{
    if (receipt_count == MOST_RECEIPTS)
        return false;
    receipt_count++;
    struct sl_request *receipt =
        sl_send_new(SL_RECEIPT, NULL, 0, SL_BYTE, SL_PROC_NULL, SL_ANY_TAG, SL_COMM_SELF);
    receipt->state = SL_DONE;
    receipt->outcome = SL_EMPTY_OUTCOME;
    sl_receipt_destroy(receipt);
    return true;
}

void sl_receipt_cancel(struct sl_request *receipt)
{
    if (receipt == &sl_finished_send)
        return;
    receipt_count--;
    receipt->kind = SL_STANDARD_SEND;
    sl_send_cancel(receipt);
}
