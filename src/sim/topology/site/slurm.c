/* Slurm's topology.conf, of switches or of blocks, and what `scontrol show topology` prints. */
#include "base/text.h"
#include "sim/base/array.h"
#include "sim/topology/site/hostlist.h"
#include "sim/topology/site/slurm_text.h"
#include "sim/topology/site/survey.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Those after LEVEL say nothing of the wiring. */
enum { SWITCH_NAME, BLOCK_NAME, NODES, SWITCHES, LEVEL, KEY_COUNT = 11 };
static const char *const KEYS[KEY_COUNT + 1] = {
    "SwitchName", "BlockName",  "Nodes",     "Switches",    "Level",          "LinkSpeed",
    "BlockSizes", "BlockIndex", "BlockSize", "BlockLevels", "AggregatedBlock"};

/* Beside each switch of the survey. */
struct entry {
    struct sim_spot spot;
    bool is_block, is_being_sized;
    const char *child_list;
    int *children, child_count;
    int parent_count, latest_parent;
    double cables; /* To each parent, or 0 until that is known. */
};

struct reader {
    struct sim_lines *lines;
    struct sim_survey *survey;
    struct sim_uplinks uplinks;
    int most_ports, listed_count;
    struct entry *entries;
    json_t *switches, *nodes; /* Their positions, by name. */
    int at;                   /* The switch whose list is being visited. */
};

/* From the right, since a value lasts until the next key: a list may have blanks in it. */
static sl_status split(char *statement, const char *values[KEY_COUNT])
{
    for (char *end = statement + strlen(statement), *equals;
         (equals = memrchr(statement, '=', (size_t)(end - statement)));) {
        char *key = equals;
        *equals = '\0';
        while (key > statement && key[-1] == ' ')
            key--;
        while (key > statement && key[-1] != ' ')
            key--;
        int which = sl_find_word(key, KEYS);
        if (which < 0)
            return sl_fail(
                SL_ERR_ARG,
                "'%.40s' is no key; write SwitchName=NAME, then Nodes= or Switches=", key);
        if (values[which])
            return sl_fail(SL_ERR_ARG, "%s is given twice", KEYS[which]);
        values[which] = sim_slurm_trim(equals + 1);
        *key = '\0';
        end = key;
    }
    return *statement ? sl_fail(SL_ERR_ARG, "'%.60s' is no KEY=VALUE", statement) : SL_OK;
}

static int take_slot(struct reader *reader, int at)
{
    return reader->survey->switches[at].slot_count++;
}

/* A node that is listed under several switches is cabled to the first. */
static sl_status add_node(const char *name, void *context)
{
    struct reader *reader = context;
    reader->listed_count++;
    if (!sim_is_host_name(name))
        return sl_fail(SL_ERR_ARG, "'%.60s' is no host's name", name);
    if (json_object_get(reader->nodes, name))
        return SL_OK;
    json_object_set_new_nocheck(reader->nodes, name, json_true());
    *SIM_PUSH(reader->survey->terminals, reader->survey->terminal_count) =
        (struct sim_terminal){.name = sl_copy_text(name),
                              .host = sl_copy_text(name),
                              .is_node = true,
                              .socket = {reader->at, take_slot(reader, reader->at)}};
    return SL_OK;
}

static sl_status visit(struct reader *reader, int at, const char *list, sim_name_visitor *visitor)
{
    reader->at = at;
    if (!list || strcmp(list, "(null)") == 0)
        return SL_OK;
    return sim_hostlist_visit(list, reader->most_ports / 2 - reader->listed_count, visitor, reader);
}

static sl_status add_switch(struct reader *reader, const char *name, struct entry entry)
{
    struct sim_survey *survey = reader->survey;
    const json_t *earlier = json_object_get(reader->switches, name);
    if (earlier) {
        struct sim_spot spot = reader->entries[json_integer_value(earlier)].spot;
        return sl_fail(SL_ERR_ARG, "%.60s was already described in line %d of %.80s", name,
                       spot.line, spot.file->origin);
    }
    if (survey->switch_count == SIM_MOST_SITE_SWITCHES)
        return sl_fail(SL_ERR_ARG, "there can be at most %d switches", SIM_MOST_SITE_SWITCHES);
    int at = survey->switch_count;
    json_object_set_new_nocheck(reader->switches, name, json_integer(at));
    reader->entries[at] = entry;
    reader->entries[at].latest_parent = -1;
    *SIM_PUSH(survey->switches, survey->switch_count) =
        (struct sim_surveyed_switch){.name = sl_copy_text(name)};
    return SL_OK;
}

static sl_status read_statement(struct reader *reader, char *statement, struct sim_spot spot)
{
    const char *values[KEY_COUNT] = {0};
    sl_status status = split(statement, values);
    const char *name = values[SWITCH_NAME] ? values[SWITCH_NAME] : values[BLOCK_NAME];
    if (status != SL_OK || values[KEY_COUNT - 1] || (!name && !values[NODES] && !values[SWITCHES]))
        return status;
    if (!name || !*name || strpbrk(name, " ,[]"))
        return sl_fail(SL_ERR_ARG, "a line must name one switch, as in SwitchName=s1");
    if (values[SWITCH_NAME] && !values[NODES] && !values[SWITCHES])
        return sl_fail(SL_ERR_ARG, "%.60s needs Nodes= or Switches=", name);
    /* scontrol gives a level, and with it all the nodes that are anywhere below. */
    if (values[NODES] && values[SWITCHES] && !values[LEVEL])
        return sl_fail(SL_ERR_ARG, "%.60s may have Nodes= or Switches=, but not both", name);
    status = add_switch(reader, name,
                        (struct entry){.spot = spot,
                                       .is_block = !values[SWITCH_NAME],
                                       .child_list = values[SWITCHES]});
    if (status != SL_OK || values[SWITCHES])
        return status;
    return visit(reader, reader->survey->switch_count - 1, values[NODES], add_node);
}

static void adopt(struct reader *reader, int parent, int child)
{
    struct entry *entries = reader->entries;
    if (entries[child].latest_parent == parent)
        return;
    entries[child].latest_parent = parent;
    entries[child].parent_count++;
    *SIM_PUSH(entries[parent].children, entries[parent].child_count) = child;
}

static sl_status add_child(const char *name, void *context)
{
    struct reader *reader = context;
    const json_t *child = json_object_get(reader->switches, name);
    reader->listed_count++;
    if (!child)
        return sl_fail(SL_ERR_ARG, "no line describes the switch '%.60s'", name);
    adopt(reader, reader->at, (int)json_integer_value(child));
    return SL_OK;
}

/* Puts the entry's place before the latest failure. */
static sl_status fail_at(const struct entry *entry)
{
    return sim_lines_fail(entry->spot.file, entry->spot.line, "%s", sl_failure_text());
}

/* Nothing says how blocks are joined, so one switch does it. */
static sl_status join_blocks(struct reader *reader)
{
    int top = reader->survey->switch_count;
    for (int at = 0; at < top; at++) {
        if (!reader->entries[at].is_block)
            continue;
        if (reader->survey->switch_count == top &&
            add_switch(reader, "between blocks",
                       (struct entry){.spot = reader->entries[at].spot}) != SL_OK)
            return fail_at(&reader->entries[at]);
        adopt(reader, top, at);
    }
    return SL_OK;
}

/* Decides how many cables lead up from a switch, and from all below it. */
static sl_status size_uplinks(struct reader *reader, int at)
{
    struct entry *entry = &reader->entries[at];
    const struct sim_surveyed_switch *surveyed = &reader->survey->switches[at];
    if (entry->cables > 0)
        return SL_OK;
    if (entry->is_being_sized)
        return sim_lines_fail(entry->spot.file, entry->spot.line, "%.60s is listed below itself",
                              surveyed->name);
    entry->is_being_sized = true;
    double cables = surveyed->slot_count / reader->uplinks.taper;
    for (int i = 0; i < entry->child_count; i++) {
        if (size_uplinks(reader, entry->children[i]) != SL_OK)
            return SL_ERR_ARG;
        cables += reader->entries[entry->children[i]].cables;
    }
    entry->cables = reader->uplinks.cables ? reader->uplinks.cables
                                           : fmax(1, ceil(cables / SL_MAX(entry->parent_count, 1)));
    return SL_OK;
}

static sl_status lay_cables(struct reader *reader)
{
    struct sim_survey *survey = reader->survey;
    double ports = 2.0 * survey->terminal_count;
    for (int at = 0; at < survey->switch_count; at++) {
        if (size_uplinks(reader, at) != SL_OK)
            return SL_ERR_ARG;
        ports += 2 * reader->entries[at].cables * reader->entries[at].parent_count;
    }
    sl_status status = sim_topology_check_size(
        reader->lines->origin, &(struct sim_cabling){.most_ports = reader->most_ports}, ports, 0);
    for (int at = 0; at < survey->switch_count && status == SL_OK; at++) {
        for (int i = 0; i < reader->entries[at].child_count; i++) {
            int child = reader->entries[at].children[i];
            for (int cable = 0; cable < (int)reader->entries[child].cables; cable++)
                *SIM_PUSH(survey->trunks, survey->trunk_count) = (struct sim_trunk){
                    .ends = {{at, take_slot(reader, at)}, {child, take_slot(reader, child)}}};
        }
    }
    return status;
}

static sl_status take_statement(void *context, char *statement, struct sim_spot spot)
{
    struct reader *reader = context;
    bool is_title = reader->survey->switch_count == 0 && !strchr(statement, '=') &&
                    !strcasestr(statement, "include") && !strcasestr(statement, "SwitchName");
    return is_title ? SL_OK : read_statement(reader, statement, spot);
}

static sl_status wire_switches(struct reader *reader)
{
    if (reader->survey->switch_count == 0)
        return sl_fail(SL_ERR_ARG,
                       "%.100s has no line with SwitchName= or BlockName=", reader->lines->origin);
    for (int at = 0; at < reader->survey->switch_count; at++)
        if (visit(reader, at, reader->entries[at].child_list, add_child) != SL_OK)
            return fail_at(&reader->entries[at]);
    return join_blocks(reader) == SL_OK ? lay_cables(reader) : SL_ERR_ARG;
}

sl_status sim_survey_slurm(struct sim_lines *lines, struct sim_uplinks uplinks, int most_ports,
                           struct sim_survey *survey)
{
    struct reader reader = {.lines = lines,
                            .survey = survey,
                            .uplinks = uplinks,
                            .most_ports = most_ports,
                            .entries = SIM_ZEROED(struct entry, SIM_MOST_SITE_SWITCHES),
                            .switches = json_object(),
                            .nodes = json_object()};
    struct sim_slurm_text text = {.take = take_statement, .context = &reader};
    sl_status status = sim_slurm_text_read(&text, lines);
    if (status == SL_OK)
        status = wire_switches(&reader);
    sim_slurm_text_destroy(&text);
    for (int at = 0; at < survey->switch_count; at++)
        free(reader.entries[at].children);
    free(reader.entries);
    json_decref(reader.switches);
    json_decref(reader.nodes);
    return status;
}
