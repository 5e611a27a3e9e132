/* What ibnetdiscover prints, also with --grouping or --full. A device has a record:
 *
 *     switchguid=0x2c9000000a1(2c9000000a1)
 *     Switch 36 "S-000002c9000000a1"    # "leaf1" base port 0 lid 3 lmc 0
 *     [1] "H-000002c9000000b0"[1](2c9000000b1)    # "n01 mlx5_0" lid 7 4xEDR
 *
 *     Ca 1 "H-000002c9000000b0"    # "n01 mlx5_0"
 *     [1](2c9000000b1) "S-000002c9000000a1"[1]    # lid 7 lmc 0 "leaf1" lid 3 4xEDR
 *
 * Every cable is there from both ends, which shows up a file that is cut short. */
#include "base/text.h"
#include "sim/base/array.h"
#include "sim/topology/site/hostlist.h"
#include "sim/topology/site/survey.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_PORT = 255, MOST_LID = 0xbfff, MOST_LMC = 7, MOST_LANES = 12, DESCRIPTION_BYTES = 64 };

enum kind { SWITCH, ADAPTER, OLD_ADAPTER, ROUTER };
static const char *const KINDS[] = {"Switch", "Ca", "Hca", "Rt", NULL};

struct port {
    int line; /* 0 if it has no cable. */
    const char *peer;
    int peer_port;
    float gbps;
    struct sim_address address;
};

struct record {
    enum kind kind;
    const char *id, *description;
    int line, port_count;
    int at;             /* Among the survey's switches. */
    struct port *ports; /* From 1. */
};

struct reader {
    struct sim_lines *lines;
    struct sim_survey *survey;
    int most_ports, port_count;
    struct record *records;
    int record_count;
    json_t *positions;  /* Of the records, by id. */
    uint64_t port_guid; /* Of the switch whose record is next. */
};

static bool take(char **text, const char *word)
{
    *text += strspn(*text, " ");
    bool is_there = strncasecmp(*text, word, strlen(word)) == 0;
    *text += is_there ? strlen(word) : 0;
    return is_there;
}

static bool take_number(char **text, int least, int most, int *out)
{
    char *start = *text;
    long number = strtol(start, text, 10);
    *out = (int)SL_MAX(least, SL_MIN(number, most));
    return *text > start && number == *out;
}

static const char *take_quoted(char **text)
{
    if (!take(text, "\"") || !strchr(*text, '"'))
        return NULL;
    return strsep(text, "\"");
}

/* As [13], [13][ext 6] or [1](2c9000000b1). */
static bool take_port(char **text, int *number, uint64_t *guid)
{
    if (!take(text, "[") || !take_number(text, 1, MOST_PORT, number) || !take(text, "]"))
        return false;
    if (take(text, "[ext") && !(take_number(text, 0, INT16_MAX, &(int){0}) && take(text, "]")))
        return false;
    if (!take(text, "("))
        return true;
    *guid = strtoull(*text, text, 16);
    return take(text, ")");
}

/* Cuts a comment at its description, which may hold anything, quotes too. */
struct comment {
    char *before, *description, *after;
};

static struct comment split_comment(char *text)
{
    text += strcspn(text, "#");
    char *open = strchr(text, '"'), *close = strrchr(text, '"');
    if (open == close)
        return (struct comment){text, NULL, text};
    *open = *close = '\0';
    return (struct comment){text, open + 1, close + 1};
}

static sl_status read_lids(char *text, struct sim_address *address)
{
    text = strcasestr(text, "lid ");
    if (!text || (take(&text, "lid") && take_number(&text, 0, MOST_LID, &address->lid) &&
                  (!take(&text, "lmc") || take_number(&text, 0, MOST_LMC, &address->lmc))))
        return SL_OK;
    return sl_fail(SL_ERR_ARG, "a LID is from 0 to %d, and an LMC from 0 to %d", MOST_LID,
                   MOST_LMC);
}

/* The rate of data, without the line code, from a word such as 4xEDR. Or 0. */
static float read_rate(char *text)
{
    static const char *const SPEEDS[] = {"SDR", "DDR", "QDR", "FDR10", "FDR",
                                         "EDR", "HDR", "NDR", "XDR",   NULL};
    static const float LANE_GBPS[] = {2, 4, 8, 10, 13.636F, 25, 50, 100, 200};
    while (text) {
        char *word = strsep(&text, " ");
        int lanes = 0, speed = -1;
        if (take_number(&word, 1, MOST_LANES, &lanes) && take(&word, "x"))
            speed = sl_find_word(word, SPEEDS);
        if (speed >= 0)
            return (float)lanes * LANE_GBPS[speed];
    }
    return 0;
}

static sl_status read_port(struct reader *reader, char *text)
{
    if (reader->record_count == 0)
        return sl_fail(SL_ERR_ARG, "a port comes before any Switch or Ca");
    struct record *record = &reader->records[reader->record_count - 1];
    struct port port = {.line = reader->lines->number};
    int number = 0;
    if (!take_port(&text, &number, &port.address.guid) || !(port.peer = take_quoted(&text)) ||
        !take_port(&text, &port.peer_port, &(uint64_t){0}))
        return sl_fail(SL_ERR_ARG, "a port's line must begin as [1] \"S-0002c90300a1b2c3\"[7]");
    if (number > record->port_count)
        return sl_fail(SL_ERR_ARG, "%.40s has no port %d", record->id, number);
    if (record->ports[number].line)
        return sl_fail(SL_ERR_ARG, "port %d of %.40s was already described in line %d", number,
                       record->id, record->ports[number].line);
    struct comment comment = split_comment(text);
    sl_status status = record->kind == SWITCH ? SL_OK : read_lids(comment.before, &port.address);
    port.gbps = read_rate(comment.after);
    record->ports[number] = port;
    return status;
}

static sl_status add_switch(struct reader *reader, struct record *record, char *facts)
{
    struct sim_survey *survey = reader->survey;
    if (survey->switch_count == SIM_MOST_SITE_SWITCHES)
        return sl_fail(SL_ERR_ARG, "there can be at most %d switches", SIM_MOST_SITE_SWITCHES);
    uint64_t guid = strncasecmp(record->id, "S-", 2) == 0 ? strtoull(record->id + 2, NULL, 16) : 0;
    record->at = survey->switch_count;
    *SIM_PUSH(survey->switches, survey->switch_count) = (struct sim_surveyed_switch){
        .name = sl_format("%.*s", DESCRIPTION_BYTES, record->description),
        .slot_count = record->port_count,
        .guid = guid,
        .address.guid = reader->port_guid ? reader->port_guid : guid};
    reader->port_guid = 0;
    return read_lids(facts, &survey->switches[record->at].address);
}

static sl_status read_header(struct reader *reader, enum kind kind, char *text)
{
    struct record record = {.kind = kind, .line = reader->lines->number};
    if (!take_number(&text, 1, MOST_PORT, &record.port_count) || !(record.id = take_quoted(&text)))
        return sl_fail(SL_ERR_ARG,
                       "a record must begin as %s 36 \"ID\", with at most %d ports; run "
                       "ibnetdiscover without options",
                       KINDS[kind], MOST_PORT);
    const json_t *earlier = json_object_get(reader->positions, record.id);
    if (earlier && reader->records)
        return sl_fail(SL_ERR_ARG, "%.40s was already described in line %d", record.id,
                       reader->records[json_integer_value(earlier)].line);
    if ((reader->port_count += record.port_count) > reader->most_ports)
        return sl_fail(SL_ERR_ARG, "there can be at most %d ports", reader->most_ports);
    struct comment comment = split_comment(text);
    record.description =
        comment.description && *comment.description ? comment.description : record.id;
    record.ports = SIM_ZEROED(struct port, record.port_count + 1);
    sl_status status = kind == SWITCH ? add_switch(reader, &record, comment.after) : SL_OK;
    json_object_set_new_nocheck(reader->positions, record.id, json_integer(reader->record_count));
    *SIM_PUSH(reader->records, reader->record_count) = record;
    return status;
}

/* Besides the file's own, the warnings that come along when standard error is saved too. */
static bool says_nothing(char *line)
{
    static const char *const STARTS[] = {"#",       "vendid",      "devid",     "sysimgguid",
                                         "caguid",  "rtguid",      "Hostname:", "Chassis",
                                         "ibwarn:", "Non-Chassis", "src/",      "DR path"};
    for (size_t i = 0; i < SL_COUNT_OF(STARTS); i++)
        if (take(&line, STARTS[i]))
            return true;
    return !*line || strstr(line, "; umad (");
}

static sl_status read_line(struct reader *reader, char *line)
{
    if (*line == '[' && (reader->record_count > 0 || isdigit((unsigned char)line[1])))
        return read_port(reader, line);
    if (take(&line, "switchguid")) {
        const char *bracket = strchr(line, '(');
        reader->port_guid = bracket ? strtoull(bracket + 1, NULL, 16) : 0;
        return SL_OK;
    }
    for (int kind = 0; KINDS[kind]; kind++) {
        char *rest = line;
        if (take(&rest, KINDS[kind]) && *rest == ' ')
            return read_header(reader, kind, rest);
    }
    /* Above the first record there may be a title, or a shell's prompt. */
    if (reader->record_count == 0 || says_nothing(line))
        return SL_OK;
    return sl_fail(SL_ERR_ARG, "'%.60s' is nothing that ibnetdiscover prints", line);
}

/* By convention the description's first word. An adapter that nobody has named has its maker's. */
static char *host_of(const struct record *record)
{
    static const char *const MAKERS[] = {"Mellanox Technologies", "Infiniband HCA", "localhost"};
    for (size_t i = 0; i < SL_COUNT_OF(MAKERS); i++)
        if (strcasestr(record->description, MAKERS[i]))
            return NULL;
    const char *word = record->description + strspn(record->description, " ");
    size_t length = strcspn(word, " ");
    char *host = sl_format("%.*s", (int)SL_MIN(length, DESCRIPTION_BYTES), word);
    if (sim_is_host_name(host))
        return host;
    free(host);
    return NULL;
}

static void add_terminal(struct sim_survey *survey, const struct record *record, int number, int at)
{
    const struct port *port = &record->ports[number];
    bool is_node = record->kind != ROUTER && !strcasestr(record->description, "Aggregation Node");
    char *host = is_node ? host_of(record) : NULL;
    const char *name = host || !is_node ? record->description : record->id;
    *SIM_PUSH(survey->terminals, survey->terminal_count) = (struct sim_terminal){
        .name = number == 1 ? sl_format("%.*s", DESCRIPTION_BYTES, name)
                            : sl_format("%.*s port %d", DESCRIPTION_BYTES, name, number),
        .host = host,
        .is_node = is_node,
        .socket = {at, port->peer_port - 1},
        .gbps = port->gbps,
        .address = port->address};
}

static sl_status add_cable(struct reader *reader, const struct record *record, int number)
{
    const struct port *port = &record->ports[number];
    const json_t *position = json_object_get(reader->positions, port->peer);
    if (!position)
        return sl_fail(SL_ERR_ARG, "%.40s has no record; is the file cut short?", port->peer);
    const struct record *peer = &reader->records[json_integer_value(position)];
    const struct port *back =
        port->peer_port <= peer->port_count ? &peer->ports[port->peer_port] : NULL;
    if (!back || !back->line || back->peer_port != number || strcmp(back->peer, record->id) != 0)
        return sl_fail(SL_ERR_ARG, "the record of %.40s in line %d lacks this cable at its port %d",
                       peer->id, peer->line, port->peer_port);
    if (peer->kind != SWITCH)
        return SL_OK;
    if (record->kind != SWITCH)
        add_terminal(reader->survey, record, number, peer->at);
    else if (record < peer)
        *SIM_PUSH(reader->survey->trunks, reader->survey->trunk_count) = (struct sim_trunk){
            {{record->at, number - 1}, {peer->at, port->peer_port - 1}}, port->gbps};
    return SL_OK;
}

static sl_status read_all(struct reader *reader)
{
    struct sim_lines *lines = reader->lines;
    for (char *line; (line = sim_lines_next(lines));)
        if (read_line(reader, line) != SL_OK)
            return sim_lines_fail(lines, lines->number, "%s", sl_failure_text());
    for (int i = 0; i < reader->record_count; i++) {
        const struct record *record = &reader->records[i];
        for (int number = 1; number <= record->port_count; number++)
            if (record->ports[number].line && add_cable(reader, record, number) != SL_OK)
                return sim_lines_fail(lines, record->ports[number].line, "%s", sl_failure_text());
    }
    if (reader->survey->switch_count == 0)
        return sl_fail(SL_ERR_ARG, "%.100s has no Switch record; is it what ibnetdiscover printed?",
                       lines->origin);
    return SL_OK;
}

sl_status sim_survey_ibnetdiscover(struct sim_lines *lines, int most_ports,
                                   struct sim_survey *survey)
{
    struct reader reader = {
        .lines = lines, .survey = survey, .most_ports = most_ports, .positions = json_object()};
    sl_status status = read_all(&reader);
    for (int i = 0; i < reader.record_count; i++)
        free(reader.records[i].ports);
    free(reader.records);
    json_decref(reader.positions);
    return status;
}
