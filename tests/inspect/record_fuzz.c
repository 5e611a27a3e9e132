/* Whatever passes for a record is put into words, and those hold nothing that steers a terminal. */
#include "launch/fuzz_target.h"

#include "inspect/explain.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void explain(void *data, size_t length)
{
    FILE *file = fmemopen(data, length, "r");
    if (!file)
        return;
    json_t *record;
    sl_status status = sl_record_read(file, &record);
    fclose(file);
    if (status != SL_OK)
        return;
    char *text;
    FILE *out = open_memstream(&text, &length);
    sl_explain(out, record, false, SL_NO_RANK);
    fclose(out);
    for (size_t i = 0; i < length; i++)
        if ((iscntrl((unsigned char)text[i]) && text[i] != '\n') ||
            ((unsigned char)text[i] == 0xc2 && (unsigned char)text[i + 1] < 0xa0))
            abort();
    free(text);
    json_decref(record);
}

/* The bytes are tried as a whole file, and as the rest of a rank in one that is otherwise sound. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length)
{
    explain((void *)data, length);
    char *rest = strndup((const char *)data, length);
    char *framed = sl_format("{\"format\":\"" SL_RECORD_FORMAT "\",\"version\":1,\"size\":9,"
                             "\"failure\":{\"rank\":1},\"ranks\":[{\"rank\":1%s}]}",
                             rest);
    explain(framed, strlen(framed));
    free(framed);
    free(rest);
    return 0;
}
