/* `sluice report`: the page of a report, from its JSON. */
#include "cli/cli.h"
#include "report/destination.h"
#include "report/document.h"
#include "report/page.h"

static sl_status run(int count, char **words)
{
    if (count != 2)
        return sl_fail(SL_ERR_ARG, "report takes two files; see sluice report --help");
    json_t *document;
    sl_status status = sl_report_document_load(words[0], &document);
    if (status != SL_OK)
        return status;
    status = sl_destination_check_name(words[1]);
    if (status == SL_OK)
        status = sl_page_write(words[1], sl_traffic_js, document);
    json_decref(document);
    return status;
}

const struct sl_command sl_report_command = {
    .name = "report",
    .summary = "Draw a traffic report's page again, from its JSON",
    .help = "Usage: sluice report DATA.json PAGE.html\n\n"
            "mpiexec --report writes both files. This makes the page from the data alone, which\n"
            "may be that of an earlier release.\n\n"
            "Example: sluice report traffic.json traffic.html\n",
    .run = run,
};
