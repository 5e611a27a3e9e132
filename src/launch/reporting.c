#include "launch/reporting.h"

#include "base/text.h"
#include "launch/environment.h"
#include "launch/output.h"
#include "report/destination.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define SETTING "SLUICE_REPORT"

static struct sl_destination destination;
static struct timespec written_before;

/* Zero if there is no page. */
static struct timespec when_written(void)
{
    struct stat page;
    return stat(destination.page, &page) == 0 ? page.st_mtim : (struct timespec){0};
}

sl_status sl_reporting_prepare(struct sl_plan *plan)
{
    const char *name = sl_environment_get(&plan->assignments, SETTING);
    name = name ? name : getenv(SETTING);
    if (!name || sl_names_no_file(name) || plan->parent.is_there)
        return SL_OK;
    if (plan->host_count > 0 && !plan->hosts[0].is_local)
        return sl_destination_check_name(name);
    sl_status status = sl_destination_check(name, &destination);
    if (status != SL_OK)
        return status;
    sl_environment_format(&plan->assignments, SETTING "=%s", destination.page);
    written_before = when_written();
    return SL_OK;
}

void sl_reporting_conclude(void)
{
    if (!*destination.page)
        return;
    struct timespec written = when_written();
    if (written.tv_sec != written_before.tv_sec || written.tv_nsec != written_before.tv_nsec)
        return;
    char *line = sl_output_own_line("no report was written; rank 0 does that in MPI_Finalize");
    fputs(line, stderr);
    free(line);
}
