#include "launch/options.h"

#include "base/memory.h"
#include "base/text.h"
#include "launch/environment.h"
#include "report/destination.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct parser {
    char **rest;
    const char *spelling; /* Of the option at hand, as typed. */
    const char *value;
    struct sl_plan *plan;
    struct sl_program *program;
};

static sl_status take_count(struct parser *parser, const char *what, int most, int *out)
{
    int64_t count;
    if (!sl_parse_integer(parser->value, 1, most, &count))
        return sl_fail(SL_ERR_ARG, "%.*s takes a number of %s from 1 to %d, not '%.64s'",
                       (int)strcspn(parser->spelling, "="), parser->spelling, what, most,
                       parser->value);
    *out = (int)count;
    return SL_OK;
}

static sl_status set_ranks(struct parser *parser)
{
    return take_count(parser, "ranks", SL_MAX_RANKS, &parser->program->rank_count);
}

static sl_status set_timeout(struct parser *parser)
{
    return take_count(parser, "seconds", INT_MAX, &parser->plan->timeout_s);
}

static sl_status set_directory(struct parser *parser)
{
    parser->program->directory = parser->value;
    return SL_OK;
}

static sl_status name_hosts(struct parser *parser, const char **out)
{
    if (parser->program->hosts || parser->program->hostfile)
        return sl_fail(SL_ERR_ARG, "a program takes one list of hosts or one hostfile, not two");
    *out = parser->value;
    return SL_OK;
}

static sl_status set_hosts(struct parser *parser)
{
    return name_hosts(parser, &parser->program->hosts);
}

static sl_status set_hostfile(struct parser *parser)
{
    return name_hosts(parser, &parser->program->hostfile);
}

static sl_status set_ranks_per_host(struct parser *parser)
{
    return take_count(parser, "ranks", SL_MAX_RANKS, &parser->plan->ranks_per_host);
}

static sl_status set_mapping(struct parser *parser)
{
    static const char *const WORDS[] = {"node", "slot", "core", NULL};
    int position = sl_find_word(parser->value, WORDS), length = 0;
    parser->plan->map_by_host = position == 0;
    if (position >= 0)
        return SL_OK;
    char count[8];
    if (sscanf(parser->value, "ppr:%7[0-9]:node%n", count, &length) != 1 || parser->value[length])
        return sl_fail(SL_ERR_ARG, "--map-by takes slot, core, node or ppr:N:node, not '%.64s'",
                       parser->value);
    struct parser inner = *parser;
    inner.value = count;
    return set_ranks_per_host(&inner);
}

/* Takes NAME=VALUE as one word or NAME VALUE as two. */
static sl_status assign(struct parser *parser, struct sl_environment *assignments)
{
    const char *name = parser->value, *equals = strchr(name, '=');
    if (!*name || equals == name || (!equals && !*parser->rest))
        return sl_fail(SL_ERR_ARG, "%.64s needs a variable's name and its value", parser->spelling);
    if (equals)
        sl_environment_put(assignments, name);
    else
        sl_environment_format(assignments, "%s=%s", name, *parser->rest++);
    return SL_OK;
}

static sl_status set_for_program(struct parser *parser)
{
    return assign(parser, &parser->program->assignments);
}

static sl_status set_for_all(struct parser *parser)
{
    return assign(parser, &parser->plan->assignments);
}

/* A bare name asks for nothing new: the ranks inherit every variable. */
static sl_status export(struct parser *parser)
{
    return strchr(parser->value, '=') ? set_for_all(parser) : SL_OK;
}

static sl_status set_binding(struct parser *parser)
{
    static const char *const WORDS[] = {"share",   "none", "hwthread", "core",   "l2cache",
                                        "l3cache", "numa", "package",  "socket", NULL};
    int position = sl_find_word(parser->value, WORDS);
    if (position < 0)
        return sl_fail(SL_ERR_ARG,
                       "--bind-to takes share, none, hwthread, core, l2cache, l3cache, numa, "
                       "package or socket, not '%.64s'",
                       parser->value);
    parser->plan->binding = SL_MIN(position, SL_BIND_PACKAGE);
    return SL_OK;
}

static sl_status set_report(struct parser *parser)
{
    sl_environment_format(&parser->plan->assignments, "SLUICE_REPORT=%s", parser->value);
    return sl_destination_check_name(parser->value);
}

/* The ranks may work in other directories. */
static sl_status set_trace(struct parser *parser)
{
    if (!*parser->value)
        return sl_fail(SL_ERR_ARG, "--trace needs the name of a directory");
    char *here = *parser->value == '/' ? sl_copy_text("") : getcwd(NULL, 0);
    if (!here)
        return sl_fail_errno("cannot find the working directory");
    sl_environment_format(&parser->plan->assignments, "SLUICE_TRACE=%s%s%s", here, *here ? "/" : "",
                          parser->value);
    free(here);
    return SL_OK;
}

static sl_status tag_output(struct parser *parser)
{
    parser->plan->tag_output = true;
    return SL_OK;
}

static sl_status survive(struct parser *parser)
{
    parser->plan->survives = true;
    return SL_OK;
}

static sl_status show_help(struct parser *parser)
{
    parser->plan->action = SL_SHOW_HELP;
    return SL_OK;
}

static sl_status show_version(struct parser *parser)
{
    parser->plan->action = SL_SHOW_VERSION;
    return SL_OK;
}

static const struct option {
    const char *names[3]; /* Each may be typed with one dash or two. Help omits the third. */
    const char *operand;
    sl_status (*apply)(struct parser *parser);
    const char *help;
} OPTIONS[] = {
    {{"-n", "-np"}, "N", set_ranks, "ranks of this program (default: one a core or slot)"},
    {{"-hosts", "-host", "-H"}, "LIST", set_hosts, "hosts to run on, as in a,b or a:4,b:2"},
    {{"-f", "--hostfile", "-machinefile"}, "FILE", set_hostfile, "the same, a host on each line"},
    {{"-ppn", "-N", "-npernode"}, "N", set_ranks_per_host, "give every host this many slots"},
    {{"--map-by"}, "WHAT", set_mapping, "slot (default), node or ppr:N:node"},
    {{"-wdir", "-wd"}, "DIR", set_directory, "working directory of this program"},
    {{"-env"}, "NAME VALUE", set_for_program, "set a variable for this program"},
    {{"-genv"}, "NAME VALUE", set_for_all, "set a variable for every program"},
    {{"-x"}, "NAME[=VALUE]", export, "the same, in one word"},
    {{"-l", "--tag-output"}, NULL, tag_output, "start each line of output with its rank"},
    {{"--bind-to"},
     "WHAT",
     set_binding,
     "share (default), none, hwthread, core, l2cache, l3cache, numa, package"},
    {{"--timeout"}, "SECONDS", set_timeout, "end the job after this long, with status 124"},
    {{"--survive", NULL, "-disable-auto-cleanup"}, NULL, survive, "go on when ranks or hosts fail"},
    {{"--report"}, "FILE.html", set_report, "write a page about the job's traffic, and FILE.json"},
    {{"--trace"}, "DIR", set_trace, "record an OTF2 trace of the MPI calls there"},
    {{"--oversubscribe"}, NULL, NULL, "accepted; always allowed"},
    {{"--allow-run-as-root"}, NULL, NULL, "accepted; always allowed"},
    {{"-h", "--help"}, NULL, show_help, "show this text"},
    {{"-V", "--version"}, NULL, show_version, "show the version"},
};

void sl_options_print_help(FILE *stream)
{
    fputs("Usage: mpiexec [OPTION]... PROGRAM [ARGUMENT]... [: [OPTION]... PROGRAM ...]...\n"
          "Runs programs as the ranks of one MPI job.\n\n",
          stream);
    for (const struct option *option = OPTIONS; option < OPTIONS + SL_COUNT_OF(OPTIONS); option++) {
        int width = fprintf(stream, "  %s", option->names[0]);
        if (option->names[1])
            width += fprintf(stream, ", %s", option->names[1]);
        if (option->operand)
            width += fprintf(stream, " %s", option->operand);
        fprintf(stream, "%*s%s\n", 24 - width, "", option->help);
    }
    fputs("\nExamples:\n"
          "  mpiexec -n 4 ./solver input.dat\n"
          "  mpiexec -hosts a,b -ppn 8 ./solver input.dat\n"
          "  mpiexec -l -n 1 ./manager : -n 8 -env OMP_NUM_THREADS 2 ./worker\n",
          stream);
}

static const char *without_dashes(const char *word)
{
    return word + (word[1] == '-' ? 2 : 1);
}

static const struct option *find_option(const char *word)
{
    const char *typed = without_dashes(word);
    size_t length = strcspn(typed, "=");
    for (const struct option *option = OPTIONS; option < OPTIONS + SL_COUNT_OF(OPTIONS); option++)
        for (size_t i = 0; i < SL_COUNT_OF(option->names); i++) {
            const char *name = option->names[i] ? without_dashes(option->names[i]) : NULL;
            if (name && strlen(name) == length && strncmp(name, typed, length) == 0)
                return option;
        }
    return NULL;
}

static sl_status parse_option(struct parser *parser, const char *word)
{
    const struct option *option = find_option(word);
    const char *equals = strchr(word, '=');
    if (!option || (equals && !option->operand))
        return sl_fail(SL_ERR_ARG, "unknown option '%.64s'; see mpiexec --help", word);
    if (option->operand && !equals && !*parser->rest)
        return sl_fail(SL_ERR_ARG, "%s needs %s after it", word, option->operand);
    parser->spelling = word;
    if (option->operand)
        parser->value = equals ? equals + 1 : *parser->rest++;
    return option->apply ? option->apply(parser) : SL_OK;
}

static bool at_end_of_program(const struct parser *parser)
{
    return !*parser->rest || strcmp(*parser->rest, ":") == 0;
}

static sl_status parse_program(struct parser *parser)
{
    while (*parser->rest && **parser->rest == '-') {
        const char *word = *parser->rest++;
        if (strcmp(word, "--") == 0)
            break;
        sl_status status = parse_option(parser, word);
        if (status != SL_OK || parser->plan->action != SL_RUN_JOB)
            return status;
    }
    if (at_end_of_program(parser))
        return sl_fail(SL_ERR_ARG, "no program to run%s; see mpiexec --help",
                       parser->plan->program_count > 1 ? " after ':'" : "");
    parser->program->arguments = parser->rest;
    while (!at_end_of_program(parser))
        parser->rest++;
    return SL_OK;
}

sl_status sl_options_parse(char **words, struct sl_plan *plan)
{
    struct parser parser = {.rest = words, .plan = plan, .spelling = "MPIEXEC_TIMEOUT"};
    parser.value = getenv(parser.spelling);
    if (parser.value && *parser.value && set_timeout(&parser) != SL_OK)
        return SL_ERR_ARG;
    parser.spelling = "MPIEXEC_UNIVERSE_SIZE";
    parser.value = getenv(parser.spelling);
    if (parser.value && *parser.value &&
        take_count(&parser, "processes", INT_MAX, &plan->wanted_universe_size) != SL_OK)
        return SL_ERR_ARG;
    for (;;) {
        plan->programs =
            sl_resize(plan->programs, (size_t)plan->program_count + 1, sizeof *plan->programs);
        parser.program = &plan->programs[plan->program_count++];
        *parser.program = (struct sl_program){0};
        sl_status status = parse_program(&parser);
        if (status != SL_OK || plan->action != SL_RUN_JOB || !*parser.rest)
            return status;
        *parser.rest++ = NULL;
    }
}
