/* Rank 0's standard input.
 *
 * It inherits a file or a pipe as it is. A terminal may be read only from the foreground process
 * group, which ranks are not in, so the front reads that and passes it on through a pipe. */
#ifndef SL_LAUNCH_INPUT_H
#define SL_LAUNCH_INPUT_H
#include "base/buffer.h"

#include <poll.h>
#include <stdint.h>

struct sl_input {
    int pipe; /* Our end, or -1 if there is nothing to pass on. */
    struct sl_buffer unsent;
    int64_t retry_ns;
};

/* Returns the descriptor for rank 0: standard input or a new one. Returns -1 on failure. */
int sl_input_open(struct sl_input *input);

/* Says what to poll for, and returns when to call again at the latest. */
int64_t sl_input_watch(const struct sl_input *input, struct pollfd *watched);

void sl_input_serve(struct sl_input *input, const struct pollfd *watched);

#endif
