/* The transport alone, with more senders than rank 0 has rings. The senders take turns, twice over.
 * Order must hold throughout, and whoever is busy must end up with a ring. */
#include "base/settings.h"
#include "boot/boot.h"
#include "require.h"
#include "transport/shm/segment.h"

#include <stdlib.h>
#include <unistd.h>

enum { TURNS_EACH = 2, MESSAGES = 3000, DATA = 0, GO = 1 };

static uint64_t received, turns_given;

static struct sl_sink *on_data(int peer, const void *head, const void *body SL_UNUSED,
                               size_t body_bytes SL_UNUSED)
{
    require(*(const uint64_t *)head == received % MESSAGES, "order");
    require(peer == 1 + (int)(received++ / MESSAGES) % (sl_job.size - 1), "the sender");
    return NULL;
}

static struct sl_sink *on_go(int peer SL_UNUSED, const void *head SL_UNUSED,
                             const void *body SL_UNUSED, size_t body_bytes SL_UNUSED)
{
    turns_given++;
    return NULL;
}

static void send_number(int peer, uint8_t handler, uint64_t number)
{
    while (!sl_transport_try_send(peer, handler, &number, sizeof number, NULL, 0))
        poll_or_nap();
}

static uint32_t inbox_cells(void)
{
    struct sl_position written = sl_segment.mailboxes[0].inbox_written;
    return written.cells;
}

static void receive_from_all(void)
{
    for (int turn = 0; turn < TURNS_EACH * (sl_job.size - 1); turn++) {
        uint32_t cells_before = inbox_cells();
        send_number(1 + turn % (sl_job.size - 1), GO, 0);
        while (received < (uint64_t)(turn + 1) * MESSAGES) {
            poll_or_nap();
            /* So that the turn cannot be over before a recalled ring has come back. */
            if (received % 64 == 0)
                usleep(500);
        }
        require(inbox_cells() - cells_before < MESSAGES, "a ring for the busy sender");
    }
    for (int peer = 1; peer < sl_job.size; peer++)
        send_number(peer, GO, 0);
}

static void send_in_turn(void)
{
    for (uint64_t turn = 1;; turn++) {
        while (turns_given < turn)
            poll_or_nap();
        if (turn > TURNS_EACH)
            return;
        for (uint64_t number = 0; number < MESSAGES; number++)
            send_number(0, DATA, number);
    }
}

int main(void)
{
    sl_handlers[DATA] = on_data;
    sl_handlers[GO] = on_go;
    if (sl_boot_start() || sl_settings_load(NULL) || sl_transport_start(0))
        sl_die("%s", sl_failure_text());
    require(sl_job.size - 1 > sl_segment.ring_count, "more senders than rings");
    if (sl_job.rank == 0)
        receive_from_all();
    else
        send_in_turn();
    sl_transport_stop();
    return sl_boot_finish() == SL_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
