/* The program behind `sluice tune`: sluice-tune check|terminal|plain. */
#include "base/files.h"
#include "base/settings.h"
#include "mpi/coll/coll.h"
#include "mpi/runtime/world.h"
#include "stream/owner.h"
#include "tune/check.h"
#include "tune/progress.h"
#include "tune/search.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The neighbourhood collectives, which come after these, have one algorithm. */
enum { TUNED_COUNT = SL_NEIGHBOR_ALLGATHER };

static sl_status make_folders_for(const char *path)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    return sl_make_folders(dirname(folder), ACCESSPERMS);
}

/* Shows before the work, and not after it, that its result can be kept. */
static sl_status open_table(const char *path, struct sl_tuning *old)
{
    if (!*path)
        return sl_fail(SL_ERR_ARG, "there is no place for the table: name one in SLUICE_TUNING");
    sl_status status = sl_tuning_read(path, old);
    if (status == SL_ERR_NO_SUCH_FILE)
        status = access(path, F_OK) == 0 ? SL_ERR_ACCESS : make_folders_for(path);
    return status == SL_OK ? sl_tuning_write(path, old) : status;
}

static bool is_for_same_ranks(const struct sl_rule *one, const struct sl_rule *other)
{
    return !memcmp(&one->hosts, &other->hosts, sizeof one->hosts) &&
           !memcmp(&one->ranks_per_host, &other->ranks_per_host, sizeof one->ranks_per_host) &&
           one->crowding == other->crowding;
}

/* Old rules stay, behind the new, unless they are for ranks that were measured again. */
static sl_status save_table(const char *path, struct sl_tuning *tuning, const struct sl_tuning *old)
{
    size_t new_count = tuning->count;
    for (const struct sl_tuned_rule *kept = old->rules; kept < old->rules + old->count; kept++) {
        size_t i = 0;
        while (i < new_count && !is_for_same_ranks(&tuning->rules[i].rule, &kept->rule))
            i++;
        if (i == new_count)
            sl_tuning_add(tuning, kept->collective, kept->rule);
    }
    if (tuning->count > SL_TUNING_MOST_RULES)
        return sl_fail(SL_ERR_ARG, "%s would have more than %d rules", path, SL_TUNING_MOST_RULES);
    sl_status status = sl_tuning_write(
        path, &(struct sl_tuning){tuning->rules, tuning->count, old->other_members});
    if (status == SL_OK)
        printf("Wrote %zu rules to %s, and kept %zu.\n", new_count, path,
               tuning->count - new_count);
    return status;
}

/* The ranks outside a team have not seen its rules, and the next team's may be made of them. */
static void share_rules(struct sl_tuning *tuning)
{
    size_t count = tuning->count;
    sl_insist(sl_bcast(&count, sizeof count, SL_BYTE, 0, SL_COMM_WORLD));
    while (tuning->count < count)
        sl_tuning_add(tuning, SL_BARRIER, (struct sl_rule){0});
    sl_insist(sl_bcast(tuning->rules, (sl_count)(count * sizeof *tuning->rules), SL_BYTE, 0,
                       SL_COMM_WORLD));
    sl_tuning_use(tuning);
    sl_plan_forget(SL_COMM_WORLD);
}

static void tune(const char *path, bool is_on_terminal)
{
    struct sl_tuning old = {0}, tuning = {0};
    if (SL_COMM_WORLD->rank == 0)
        sl_insist(open_table(path, &old));
    struct sl_spread spreads[SL_MOST_TEAMS];
    int team_count = sl_list_teams(spreads);
    sl_progress_start(team_count * TUNED_COUNT, is_on_terminal);
    for (int i = 0; i < team_count; i++) {
        struct sl_team team = sl_team_open(spreads[i]);
        for (int collective = 0; team.comm && collective < TUNED_COUNT; collective++) {
            char what[SL_SETTING_TEXT_BYTES];
            snprintf(what, sizeof what, "%s on %d x %d ranks", sl_collective_names[collective],
                     team.spread.hosts, team.spread.ranks_per_host);
            sl_search(&team, (enum sl_collective)collective, &tuning);
            sl_progress_step(what);
        }
        sl_team_close(&team);
        share_rules(&tuning);
    }
    if (SL_COMM_WORLD->rank == 0)
        sl_insist(save_table(path, &tuning, &old));
    sl_tuning_clear(&old);
    sl_tuning_clear(&tuning);
}

static void check(void)
{
    struct sl_team team = sl_team_open(sl_plan_of(SL_COMM_WORLD)->spread);
    for (int collective = 0; collective < TUNED_COUNT; collective++)
        sl_check(&team, (enum sl_collective)collective);
    sl_check_finish();
    sl_team_close(&team);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        sl_die("this program is run by `sluice tune`");
    char path[PATH_MAX];
    sl_insist(sl_settings_load(environ));
    sl_tuning_path(path);
    bool is_check = strcmp(argv[1], "check") == 0;
    if (!is_check) {
        setenv("SLUICE_TUNING", "none", true);
        unsetenv("SLUICE_REPRODUCIBLE");
    }
    unsetenv("SLUICE_ALGORITHM");

    sl_engine_enter();
    sl_insist(sl_init());
    if (SL_COMM_WORLD->size == 1)
        sl_insist(sl_fail(SL_ERR_ARG, "one rank has nothing to tune: give -n 2 or more"));
    if (is_check)
        check();
    else
        tune(path, strcmp(argv[1], "terminal") == 0);
    sl_insist(sl_finalize());
    sl_engine_leave();
    return EXIT_SUCCESS;
}
