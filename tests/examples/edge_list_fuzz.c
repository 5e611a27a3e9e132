/* Whatever a file holds, its edges are valid indices, and an error is one line about one line. */
#include "edge_list.h"
#include "launch/fuzz_target.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length)
{
    struct edge_list list = {.file = fmemopen((void *)data, length, "r")};
    int64_t edge_count = 0;
    for (struct edge edge; read_edge(&list, &edge);)
        if (edge.source < 0 || edge.target < 0 || *list.error || ++edge_count > list.line)
            abort();
    if (*list.error ? list.line < 1 || strpbrk(list.error, "\r\n\x1b") : !feof(list.file))
        abort();
    fclose(list.file);
    return 0;
}
