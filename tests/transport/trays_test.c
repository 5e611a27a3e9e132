/* The transport alone, on two ranks: trays carry what goes to and fro, and none is lost in a flood.
 */
#include "base/settings.h"
#include "boot/boot.h"
#include "require.h"
#include "transport/shm/segment.h"

#include <stdlib.h>
#include <string.h>

enum { BODY_BYTES = 1000, WARM_UP = 100, BOUNCES = 300, FLOOD = 5000, DATA = 0 };

static uint64_t sent, received, received_on_trays;

static struct sl_sink *on_data(int peer SL_UNUSED, const void *head, const void *whole_body,
                               size_t body_bytes)
{
    const char *body = whole_body;
    require(*(const uint64_t *)head == received, "order");
    require(body_bytes == BODY_BYTES && body[0] == (char)received &&
                memcmp(body, body + 1, BODY_BYTES - 1) == 0,
            "the body");
    received++;
    received_on_trays += body >= sl_segment.trays;
    return NULL;
}

static void send_one(void)
{
    char body[BODY_BYTES];
    memset(body, (char)sent, sizeof body);
    while (!sl_transport_try_send(1 - sl_job.rank, DATA, &sent, sizeof sent, body, sizeof body))
        poll_or_nap();
    sent++;
}

/* Each rank sends so many in its turn. Returns how many came on trays. */
static uint64_t take_turns(int turns, int from_0, int from_1)
{
    uint64_t before = received_on_trays, due = received;
    for (int turn = 0; turn < 2 * turns; turn++) {
        for (int i = 0; i < (turn % 2 ? from_1 : from_0); i++) {
            if (turn % 2 == sl_job.rank)
                send_one();
            else
                due++;
        }
        while (received < due)
            poll_or_nap();
    }
    return received_on_trays - before;
}

static int count_drawn(void)
{
    return __builtin_popcount(sl_segment.mailboxes[0].drawn_trays) +
           __builtin_popcount(sl_segment.mailboxes[1].drawn_trays);
}

int main(void)
{
    sl_handlers[DATA] = on_data;
    if (sl_boot_start() || sl_settings_load(NULL) || sl_transport_start(0))
        sl_die("%s", sl_failure_text());
    take_turns(WARM_UP, 1, 1);
    require(take_turns(BOUNCES, 1, 1) == BOUNCES, "a tray for each bounce");
    require(count_drawn() == 1, "one tray for all bounces");
    require(sl_boot_barrier() == SL_OK, "the barrier");

    require(take_turns(1, FLOOD, 1) < FLOOD / 10, "the ring for a flood");
    take_turns(1, 1, 1);
    require(count_drawn() <= SL_TRAYS_EACH / 2 + 2, "the return of the surplus");
    take_turns(BOUNCES, 20, 7);
    sl_transport_stop();
    return sl_boot_finish() == SL_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
