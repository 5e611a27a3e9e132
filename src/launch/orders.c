#include "launch/orders.h"

#include "base/memory.h"
#include "base/text.h"
#include "launch/environment.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void put_text(struct sl_buffer *orders, const char *text)
{
    sl_buffer_append(orders, text, strlen(text) + 1);
}

static void put_number(struct sl_buffer *orders, int number)
{
    char text[sizeof "-2147483648"];
    snprintf(text, sizeof text, "%d", number);
    put_text(orders, text);
}

static void put_list(struct sl_buffer *orders, char *const *list)
{
    int count = 0;
    while (list && list[count])
        count++;
    put_number(orders, count);
    for (int i = 0; i < count; i++)
        put_text(orders, list[i]);
}

void sl_orders_encode(const struct sl_plan *plan, const struct sl_ranks *ranks,
                      struct sl_buffer *orders)
{
    put_number(orders, (int)plan->binding);
    put_number(orders, plan->output_is_terminal);
    put_number(orders, plan->survives);
    put_number(orders, plan->peer_timeout_s);
    put_text(orders, plan->directory);
    put_list(orders, plan->exported.entries);
    put_list(orders, plan->assignments.entries);
    put_number(orders, plan->program_count);
    for (int i = 0; i < plan->program_count; i++) {
        const struct sl_program *program = &plan->programs[i];
        put_number(orders, program->rank_count);
        put_text(orders, program->directory ? program->directory : "");
        put_list(orders, program->arguments);
        put_list(orders, program->assignments.entries);
    }
    put_number(orders, ranks->count);
    for (int i = 0; i < ranks->count; i++)
        put_number(orders, ranks->numbers[i]);
}

/* After a fault it goes on giving the least that is asked for, so that one check will do. */
struct reader {
    char *rest;
    size_t length;
    bool faulty;
};

static char *take_text(struct reader *reader)
{
    char *text = reader->rest, *end = memchr(text, '\0', reader->length);
    if (!end || reader->faulty) {
        reader->faulty = true;
        return "";
    }
    reader->rest = end + 1;
    reader->length -= (size_t)(reader->rest - text);
    return text;
}

static int take_number(struct reader *reader, int least, int most)
{
    int64_t number = least;
    if (!sl_parse_integer(take_text(reader), least, most, &number))
        reader->faulty = true;
    return (int)number;
}

/* Each item takes a byte at least, so no count can ask for much more memory than came with it. */
static int take_count(struct reader *reader, int least, int most)
{
    return take_number(reader, least, (int)SL_MIN(reader->length, (size_t)most));
}

static char **take_arguments(struct reader *reader)
{
    int count = take_count(reader, 1, INT_MAX);
    char **arguments = sl_alloc_zeroed((size_t)count + 1, sizeof *arguments);
    for (int i = 0; i < count; i++)
        arguments[i] = take_text(reader);
    return arguments;
}

static void take_variables(struct reader *reader, struct sl_environment *environment)
{
    for (int count = take_count(reader, 0, INT_MAX); count > 0; count--)
        sl_environment_put(environment, take_text(reader));
}

static const char *take_text_or_null(struct reader *reader)
{
    const char *text = take_text(reader);
    return *text ? text : NULL;
}

static void take_programs(struct reader *reader, bool with_hosts, struct sl_plan *plan)
{
    plan->program_count = take_count(reader, 1, SL_MAX_RANKS);
    plan->programs = sl_alloc_zeroed((size_t)plan->program_count, sizeof *plan->programs);
    for (int i = 0; i < plan->program_count; i++) {
        struct sl_program *program = &plan->programs[i];
        program->rank_count = take_number(reader, 1, SL_MAX_RANKS - plan->rank_count);
        plan->rank_count += program->rank_count;
        program->directory = take_text_or_null(reader);
        if (with_hosts) {
            program->hosts = take_text_or_null(reader);
            program->hostfile = take_text_or_null(reader);
        }
        program->arguments = take_arguments(reader);
        take_variables(reader, &program->assignments);
    }
}

bool sl_orders_decode(char *bytes, size_t length, struct sl_plan *plan)
{
    struct reader reader = {.rest = bytes, .length = length};
    plan->binding = (enum sl_binding)take_number(&reader, 0, SL_BIND_PACKAGE);
    plan->output_is_terminal = take_number(&reader, 0, 1);
    plan->survives = take_number(&reader, 0, 1);
    plan->peer_timeout_s = take_number(&reader, 1, INT_MAX);
    plan->directory = take_text(&reader);
    take_variables(&reader, &plan->exported);
    take_variables(&reader, &plan->assignments);
    take_programs(&reader, false, plan);
    plan->here.count = take_count(&reader, 1, plan->rank_count);
    plan->here.numbers = sl_alloc_zeroed((size_t)plan->here.count, sizeof(int));
    for (int i = 0, rank = -1; i < plan->here.count; i++)
        plan->here.numbers[i] = rank = take_number(&reader, rank + 1, plan->rank_count - 1);
    return !reader.faulty && reader.length == 0;
}

bool sl_spawn_orders_decode(char *bytes, size_t length, struct sl_plan *plan)
{
    struct reader reader = {.rest = bytes, .length = length};
    plan->parent.port = take_text(&reader);
    plan->wanted_universe_size = take_number(&reader, 0, INT_MAX);
    plan->parent.cpus_pid = take_number(&reader, 0, INT_MAX);
    take_programs(&reader, true, plan);
    plan->rank_count = 0; /* The layout counts them. */
    return !reader.faulty && reader.length == 0;
}

void sl_orders_release(struct sl_plan *plan)
{
    for (int i = 0; i < plan->program_count; i++) {
        free(plan->programs[i].arguments);
        sl_environment_release(&plan->programs[i].assignments);
    }
    free(plan->programs);
    free(plan->here.numbers);
    sl_environment_release(&plan->exported);
    sl_environment_release(&plan->assignments);
}
