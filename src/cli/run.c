/* `sluice run`: the swap, for ranks that another launcher starts. */
#include "base/scribe.h"
#include "cli/cli.h"
#include "launch/keeper.h"
#include "launch/program.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static sl_status run(int count, char **words)
{
    bool records = count > 0 && strcmp(words[0], "--record") == 0;
    words += records;
    bool has_dashes = words[0] && strcmp(words[0], "--") == 0;
    static struct sl_program program;
    program.arguments = words + has_dashes;
    if (!program.arguments[0])
        return sl_fail(SL_ERR_ARG, "no program to run; see sluice run --help");
    if (!has_dashes && *words[0] == '-')
        return sl_fail(SL_ERR_ARG, "run takes no option but --record, and was given '%.64s'",
                       words[0]);
    sl_status status =
        sl_programs_prepare(&(struct sl_plan){.programs = &program, .program_count = 1});
    if (status != SL_OK)
        return status;
    if (records && sl_records_are_wanted())
        return sl_keeper_run(&program);
    execve(program.path, program.arguments, program.environment.entries);
    return sl_program_explain_exec(&program, errno);
}

const struct sl_command sl_run_command = {
    .name = "run",
    .summary = "Run a program that was built for another MPI on Sluice, under any launcher",
    .help = "Usage: sluice run [--record] PROGRAM [ARGUMENT]...\n\n"
            "Becomes the program, with Sluice swapped in for the MPI that it was built for.\n"
            "Sluice's own mpiexec does this by itself.\n\n"
            "  --record  Stay as the program's parent, so that a crash or a kill is recorded\n\n"
            "Example: srun --mpi=pmi2 -n 64 sluice run ./solver input.dat\n",
    .takes_program = true,
    .run = run,
};
