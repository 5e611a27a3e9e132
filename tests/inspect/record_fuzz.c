/* Whatever passes for a record is put into words, and those hold nothing that steers a terminal. */
#include "launch/fuzz_target.h"

#include "inspect/explain.h"

#include <ctype.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length)
{
    FILE *file = fmemopen((void *)data, length, "r");
    if (!file)
        return 0;
    json_t *record;
    sl_status status = sl_record_read(file, &record);
    fclose(file);
    if (status != SL_OK)
        return 0;
    char *text;
    FILE *out = open_memstream(&text, &length);
    sl_explain(out, record, false, SL_NO_RANK);
    fclose(out);
    for (size_t i = 0; i < length; i++)
        if (iscntrl((unsigned char)text[i]) && text[i] != '\n')
            abort();
    free(text);
    json_decref(record);
    return 0;
}
