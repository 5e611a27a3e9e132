/* Tells from the environment which launcher started this process, and passes the calls on to it. */
#include "boot/boot.h"

#include "base/flush.h"
#include "base/logbook.h"
#include "base/text.h"
#include "boot/hosts.h"
#include "boot/launcher.h"
#include "boot/pmi.h"
#include "boot/roll.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct sl_job sl_job;

static const struct sl_launcher *launcher = &sl_no_launcher;
static const struct sl_launcher *former; /* The one that this process has taken leave of. */

int sl_boot_variable(const char *name)
{
    const char *text = getenv(name);
    int64_t number = -1;
    if (text)
        sl_parse_integer(text, 0, INT_MAX, &number);
    return (int)number;
}

sl_status sl_boot_unpublished(const char *key)
{
    return sl_fail(SL_ERR_OTHER,
                   "no rank has published '%.64s': do the ranks differ in SLUICE_TRANSPORT?", key);
}

static sl_status refuse_launcher(const char *variable)
{
    return sl_fail(SL_ERR_OTHER,
                   "started by a launcher that offers neither a PMI-1 socket nor PMIx (%s=%.32s); "
                   "use Sluice's mpiexec, mpiexec.hydra, mpirun, or srun with --mpi=pmi2 or pmix",
                   variable, getenv(variable));
}

/* Under a launcher that we cannot talk to, every rank would take itself for the whole job. */
static sl_status check_alone(void)
{
    static const char *const SIZES[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    static const char *const SIGNS[] = {"PMIX_RANK", "PMI_PORT"};
    bool is_sized = false;
    for (size_t i = 0; i < SL_COUNT_OF(SIZES); i++) {
        int size = sl_boot_variable(SIZES[i]);
        if (size > 1)
            return refuse_launcher(SIZES[i]);
        is_sized |= size == 1;
    }
    for (size_t i = 0; i < SL_COUNT_OF(SIGNS) && !is_sized; i++)
        if (getenv(SIGNS[i]))
            return refuse_launcher(SIGNS[i]);
    return SL_OK;
}

static const char *text_of(const char *variable)
{
    const char *text = getenv(variable);
    return text ? text : "";
}

/* A rank leaves a claim in PMI_FD, so that a program which it starts is a job of its own. The claim
 * names the launch, because a launcher that the rank starts may hand the variable on. */
static sl_status meet_launcher(void)
{
    static const char CLAIMED[] = "claimed";
    char claim[SL_PMI_LINE_BYTES];
    snprintf(claim, sizeof claim, "%s:%s:%s:%s", CLAIMED, text_of("PMIX_NAMESPACE"),
             text_of("SLURM_JOB_ID"), text_of("SLURM_STEP_ID"));
    const char *fd_text = getenv("PMI_FD");
    if (fd_text && strcmp(fd_text, claim) == 0)
        return SL_OK;
    if (fd_text && strncmp(fd_text, CLAIMED, strlen(CLAIMED)) != 0)
        launcher = &sl_pmi_launcher;
    else if (getenv("PMIX_NAMESPACE"))
        launcher = &sl_pmix_launcher;
    else
        return check_alone();
    sl_status status = launcher->start();
    if (status == SL_OK && setenv("PMI_FD", claim, 1) != 0)
        return sl_fail_errno("cannot claim this rank's place in the job");
    return status;
}

static sl_status meet_launcher_again(void)
{
    launcher = former;
    if (launcher == &sl_no_launcher || launcher->start() == SL_OK)
        return SL_OK;
    launcher = &sl_no_launcher;
    return sl_fail(SL_ERR_OTHER, "cannot join the job again after MPI_Finalize: %s",
                   sl_failure_text());
}

/* Or a socket could take the place of one, and get what the program prints. Like a closed
 * descriptor, these can be neither read nor written, nor do they outlast exec. */
static void plug_closed_standard_streams(void)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/", O_PATH | O_CLOEXEC);
}

sl_status sl_boot_start(void)
{
    plug_closed_standard_streams();
    free((void *)sl_job.host_of);
    sl_job = (struct sl_job){.rank = sl_job.rank, .size = SL_MAX(sl_job.size, 1)};
    sl_status status = former ? meet_launcher_again() : meet_launcher();
    if (status != SL_OK || sl_job.host_count > 0)
        return status;
    if (sl_job.size > 1)
        return sl_hosts_by_exchange();
    sl_hosts_all_one();
    return SL_OK;
}

static bool is_word(const char *text, size_t limit_bytes)
{
    return *text && strlen(text) < limit_bytes && !strpbrk(text, " =\n");
}

sl_status sl_boot_put(const char *key, const char *value)
{
    if (!is_word(key, SL_PMI_KEY_BYTES) || !is_word(value, SL_BOOT_VALUE_BYTES))
        return sl_fail(SL_ERR_INTERN, "cannot publish '%.64s' as '%.64s'", value, key);
    return launcher->put(key, value);
}

sl_status sl_boot_barrier(void)
{
    return launcher->barrier();
}

sl_status sl_boot_get(int owner, const char *key, char value[SL_BOOT_VALUE_BYTES])
{
    return launcher->get(owner, key, value);
}

static const char *key_of(int rank, const char *topic, char key[SL_PMI_KEY_BYTES])
{
    snprintf(key, SL_PMI_KEY_BYTES, "sluice-%s-%d", topic, rank);
    return key;
}

sl_status sl_boot_put_own(const char *topic, const char *value)
{
    char key[SL_PMI_KEY_BYTES];
    return sl_boot_put(key_of(sl_job.rank, topic, key), value);
}

sl_status sl_boot_get_of(int rank, const char *topic, char value[SL_BOOT_VALUE_BYTES])
{
    char key[SL_PMI_KEY_BYTES];
    return sl_boot_get(rank, key_of(rank, topic, key), value);
}

/* The lowest rank that was alive at the last barrier. */
static int find_leader(void)
{
    int rank = 0;
    while (sl_roll_has(rank, sl_job.absent_count))
        rank++;
    return rank;
}

sl_status sl_boot_lead(sl_status (*publish)(void))
{
    for (;;) {
        int leader = find_leader();
        sl_status status = leader == sl_job.rank ? publish() : SL_OK;
        if (status == SL_OK && sl_roll)
            status = sl_boot_barrier();
        if (status != SL_OK || leader == find_leader())
            return status;
    }
}

bool sl_boot_host_name(int rank, char name[SL_BOOT_VALUE_BYTES])
{
    return launcher->host_name && launcher->host_name(rank, name) == SL_OK;
}

sl_status sl_boot_finish(void)
{
    sl_status status = launcher->finish();
    former = launcher;
    launcher = &sl_no_launcher;
    return status;
}

void sl_boot_abort(int exit_code)
{
    sl_flush_for_the_last_time();
    sl_logbook_end();
    if (launcher->abort)
        launcher->abort(exit_code);
    _exit(sl_pmi_exit_status(exit_code));
}
