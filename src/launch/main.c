/* mpiexec: makes a plan from the command line, and runs it. */
#include "boot/spawning.h"
#include "launch/carrier.h"
#include "launch/front.h"
#include "launch/layout.h"
#include "launch/options.h"
#include "launch/output.h"
#include "launch/program.h"
#include "launch/relay.h"
#include "launch/reporting.h"
#include "launch/spawned.h"
#include "launch/topology.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Otherwise one of our own descriptors would be taken for a standard stream. */
static void fill_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
            exit(EXIT_FAILURE);
}

static sl_status make_plan(char **words, struct sl_plan *plan)
{
    bool is_spawned = *words && strcmp(*words, SL_SPAWN_OPTION) == 0;
    sl_status status = is_spawned ? sl_spawned_read_plan(plan) : sl_options_parse(words, plan);
    if (status != SL_OK || plan->action != SL_RUN_JOB)
        return status;
    plan->output_is_terminal = isatty(STDOUT_FILENO);
    status = sl_layout_over_hosts(plan);
    if (status == SL_OK)
        status = sl_reporting_prepare(plan);
    if (status == SL_OK)
        status = sl_programs_prepare(plan);
    if (status == SL_OK && plan->here.count < plan->rank_count)
        status = sl_carrier_pack(plan);
    if (status == SL_OK)
        status = sl_topology_fit(plan);
    if (plan->wanted_universe_size)
        plan->universe_size = SL_MAX(plan->wanted_universe_size, plan->rank_count);
    return status;
}

int main(int argc, char **argv)
{
    static struct sl_plan plan;
    fill_closed_streams();
    if (argc == 2 && strcmp(argv[1], SL_RELAY_OPTION) == 0)
        return sl_relay_run();
    sl_status status = make_plan(argv + (argc > 0), &plan);
    if (status != SL_OK && plan.parent.is_there) {
        sl_spawned_report(&plan, sl_failure_text());
        return sl_exit_status_for(status);
    }
    if (status != SL_OK) {
        char *line = sl_output_own_line(sl_failure_text());
        fputs(line, stderr);
        free(line);
        return sl_exit_status_for(status);
    }
    if (plan.action == SL_RUN_JOB) {
        int exit_status = sl_front_run(&plan);
        sl_reporting_conclude();
        return exit_status;
    }
    if (plan.action == SL_SHOW_HELP)
        sl_options_print_help(stdout);
    else
        puts("mpiexec (Sluice) " SL_VERSION);
    return EXIT_SUCCESS;
}
