/* GOAL, the text that LogGOPSim replays. docs/simulator-replay.md has the grammar.
 *
 * The first failure is kept, and ends the text, so callers need not look at each result. */
#include "base/files.h"
#include "base/text.h"
#include "sim/trace/building.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { SHOWN_BYTES = 32 };

/* Its length is 0 at the end of the text. */
struct token {
    const char *text;
    size_t length;
    uint32_t line;
};

struct label {
    struct token name;
    uint32_t op;
};

struct requirement {
    struct token op, needed;
    bool needs_end;
};

struct parser {
    struct sim_builder *builder;
    sl_status status;
    const char *rest;
    uint32_t line;
    struct token token, taken;

    /* Of the rank that is being read. */
    SIM_ARRAY(struct label) labels;
    SIM_ARRAY(struct requirement) requirements;
};

SL_PRINTF(3) static void fail(struct parser *parser, uint32_t line, const char *format, ...)
{
    if (parser->status != SL_OK)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *cause = sl_vformat(format, arguments);
    va_end(arguments);
    parser->status = sl_fail(SL_ERR_OTHER, "line %" PRIu32 ": %s", line, cause);
    free(cause);
    parser->rest = "";
    parser->token.length = 0;
}

/* For a message, which no control character of the file's may get into. */
static char *shown(struct token token, char text[SHOWN_BYTES])
{
    size_t length = SL_MIN(token.length, SHOWN_BYTES - 1);
    for (size_t i = 0; i < length; i++)
        text[i] = isprint((unsigned char)token.text[i]) ? token.text[i] : '?';
    text[length] = '\0';
    return text;
}

static void fail_to_find(struct parser *parser, const char *what)
{
    char text[SHOWN_BYTES];
    if (parser->token.length)
        fail(parser, parser->token.line, "expected %s, not '%s'", what, shown(parser->token, text));
    else
        fail(parser, parser->taken.line, "the file ends where %s should come", what);
}

/* ---- Tokens. ---- */

static bool begins(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* How much of the text's start is a blank or a comment. */
static size_t blank_length(struct parser *parser, const char *text)
{
    if (*text == '#' || begins(text, "//"))
        return strcspn(text, "\r\n");
    if (begins(text, "/*")) {
        size_t length = 2;
        while (text[length] && !begins(text + length, "*/"))
            length++;
        if (!text[length])
            fail(parser, parser->line, "a comment has no end");
        return text[length] ? length + 2 : 0;
    }
    if (begins(text, SL_BYTE_ORDER_MARK))
        return strlen(SL_BYTE_ORDER_MARK);
    if (begins(text, SL_NO_BREAK_SPACE))
        return strlen(SL_NO_BREAK_SPACE);
    return isspace((unsigned char)*text) || *text == ';';
}

static void pass(struct parser *parser, size_t length)
{
    for (const char *end = parser->rest + length; parser->rest < end; parser->rest++)
        parser->line += *parser->rest == '\n' || (*parser->rest == '\r' && parser->rest[1] != '\n');
}

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || (letter && strchr("_-+.,", letter));
}

static struct token take(struct parser *parser)
{
    parser->taken = parser->token;
    for (size_t blank; (blank = blank_length(parser, parser->rest));)
        pass(parser, blank);
    size_t length = 0;
    while (is_in_word(parser->rest[length]))
        length++;
    parser->token =
        (struct token){parser->rest, length ? length : *parser->rest != '\0', parser->line};
    parser->rest += parser->token.length;
    return parser->taken;
}

static bool is(struct token token, const char *word)
{
    return token.length == strlen(word) && strncasecmp(token.text, word, token.length) == 0;
}

/* A word before a colon or a `requires` is a label, whatever it says. */
static bool is_label_next(const struct parser *parser)
{
    struct parser ahead = *parser;
    take(&ahead);
    return parser->token.length && is_in_word(*parser->token.text) &&
           (is(ahead.token, ":") || is(ahead.token, "requires") || is(ahead.token, "irequires"));
}

static bool accept(struct parser *parser, const char *word)
{
    if (!is(parser->token, word) || is_label_next(parser))
        return false;
    take(parser);
    return true;
}

static void expect(struct parser *parser, const char *word)
{
    char quoted[SHOWN_BYTES];
    snprintf(quoted, sizeof quoted, "'%s'", word);
    if (!accept(parser, word))
        fail_to_find(parser, quoted);
}

static int64_t take_number(struct parser *parser, const char *what, int64_t least, int64_t most)
{
    char text[SHOWN_BYTES], wanted[SL_FAILURE_TEXT_BYTES];
    int64_t number = least;
    if (parser->token.length < SHOWN_BYTES &&
        sl_parse_integer(shown(parser->token, text), least, most, &number)) {
        take(parser);
        return number;
    }
    snprintf(wanted, sizeof wanted, "%s from %" PRId64 " to %" PRId64, what, least, most);
    fail_to_find(parser, wanted);
    return least;
}

/* ---- Operations. ---- */

static int64_t take_size(struct parser *parser)
{
    struct token *token = &parser->token;
    bool has_unit = token->length > 1 && isdigit((unsigned char)token->text[token->length - 2]) &&
                    tolower((unsigned char)token->text[token->length - 1]) == 'b';
    token->length -= has_unit;
    int64_t bytes = take_number(parser, "a size in bytes", 0, SIM_MOST_MESSAGE_BYTES);
    if (!has_unit)
        accept(parser, "b");
    return bytes;
}

/* Of a peer or a tag. */
static int least_of(const struct sim_op *op)
{
    return op->kind == SIM_SEND ? 0 : SIM_ANY;
}

static void read_transfer(struct parser *parser, struct sim_op *op)
{
    const struct sim_job *job = parser->builder->job;
    op->bytes = take_size(parser);
    expect(parser, op->kind == SIM_SEND ? "to" : "from");
    int peer = (int)take_number(parser, "a rank", least_of(op), job->rank_count - 1);
    op->peer = peer == SIM_ANY ? SIM_ANY : job->first_rank + peer;
}

static uint32_t read_op(struct parser *parser)
{
    struct sim_op op = {.origin = parser->token.line};
    if (accept(parser, "calc")) {
        op.ps = SIM_NS * take_number(parser, "nanoseconds", 0, SIM_MOST_COMPUTING_PS / SIM_NS);
    } else if (accept(parser, "send") || accept(parser, "recv")) {
        op.kind = is(parser->taken, "send") ? SIM_SEND : SIM_RECEIVE;
        read_transfer(parser, &op);
    } else {
        fail_to_find(parser, "send, recv or calc");
    }
    for (;;) {
        if (op.kind != SIM_COMPUTE && accept(parser, "tag"))
            op.tag = (int32_t)take_number(parser, "a tag", least_of(&op), INT32_MAX);
        else if (accept(parser, "cpu"))
            op.cpu = (uint16_t)take_number(parser, "a CPU", 0, SIM_AGENT_CPU - 1);
        else if (accept(parser, "nic"))
            take_number(parser, "a NIC", 0, INT32_MAX);
        else
            return sim_build_op(parser->builder, op);
    }
}

static void read_statement(struct parser *parser)
{
    if (!is_label_next(parser)) {
        read_op(parser);
        return;
    }
    struct token name = take(parser), verb = take(parser);
    if (is(verb, ":")) {
        struct label label = {name, read_op(parser)};
        SIM_APPEND(parser->labels) = label;
    } else if (parser->token.length && is_in_word(*parser->token.text)) {
        struct requirement requirement = {name, take(parser), is(verb, "requires")};
        SIM_APPEND(parser->requirements) = requirement;
    } else {
        fail_to_find(parser, "a label");
    }
}

/* ---- Ranks. ---- */

static int compare_names(const void *first, const void *second)
{
    const struct token *a = first, *b = second;
    return a->length != b->length ? SIM_ORDER(a->length, b->length)
                                  : memcmp(a->text, b->text, a->length);
}

static uint32_t op_named(struct parser *parser, struct token name)
{
    char text[SHOWN_BYTES];
    const struct label *label = parser->labels.count
                                    ? bsearch(&name, parser->labels.items, parser->labels.count,
                                              sizeof *label, compare_names)
                                    : NULL;
    if (!label)
        fail(parser, name.line, "this rank has no label '%s'", shown(name, text));
    return label ? label->op : 0;
}

static void resolve_labels(struct parser *parser)
{
    char text[SHOWN_BYTES];
    SIM_SORT(parser->labels, compare_names);
    for (size_t i = 1; i < parser->labels.count; i++) {
        struct token one = parser->labels.items[i - 1].name, other = parser->labels.items[i].name;
        if (compare_names(&one, &other) == 0)
            fail(parser, SL_MAX(one.line, other.line), "line %" PRIu32 " has the label '%s' too",
                 SL_MIN(one.line, other.line), shown(one, text));
    }
    for (size_t i = 0; i < parser->requirements.count; i++) {
        struct requirement requirement = parser->requirements.items[i];
        uint32_t op = op_named(parser, requirement.op);
        sim_build_need(parser->builder, op, op_named(parser, requirement.needed),
                       requirement.needs_end);
    }
    parser->labels.count = parser->requirements.count = 0;
}

/* Takes away the operations that need nothing, until none is left or only cycles are. */
static void refuse_cycles(struct parser *parser, struct sim_span ops)
{
    const struct sim_trace *trace = parser->builder->trace;
    uint32_t *needs = sl_alloc_zeroed(2 * (size_t)ops.count + 1, sizeof *needs);
    uint32_t *freed = needs + ops.count, count = 0;
    for (size_t i = ops.count ? sim_edges_of(trace, ops.first).first : trace->edges.count;
         i < trace->edges.count; i++)
        needs[trace->edges.items[i].to - ops.first]++;
    for (uint32_t i = 0; i < ops.count; i++)
        if (!needs[i])
            freed[count++] = i;
    for (uint32_t i = 0; i < count; i++) {
        struct sim_span edges = sim_edges_of(trace, ops.first + freed[i]);
        for (uint32_t edge = edges.first; edge < edges.first + edges.count; edge++)
            if (--needs[trace->edges.items[edge].to - ops.first] == 0)
                freed[count++] = trace->edges.items[edge].to - ops.first;
    }
    for (uint32_t i = 0; i < ops.count; i++)
        if (needs[i])
            fail(parser, trace->ops.items[ops.first + i].origin,
                 "this can never begin: what it requires goes round in a circle");
    free(needs);
}

static void read_rank(struct parser *parser, uint32_t *rank_lines)
{
    struct sim_builder *builder = parser->builder;
    expect(parser, "rank");
    int rank = (int)take_number(parser, "a rank", 0, builder->job->rank_count - 1);
    if (rank_lines[rank])
        fail(parser, parser->taken.line, "rank %d began on line %" PRIu32 " already", rank,
             rank_lines[rank]);
    rank_lines[rank] = parser->taken.line;
    expect(parser, "{");
    while (parser->token.length && !is(parser->token, "}"))
        read_statement(parser);
    expect(parser, "}");
    resolve_labels(parser);
    if (parser->status == SL_OK && sim_build_rank(builder, rank) != SL_OK)
        fail(parser, rank_lines[rank], "%s", sl_failure_text());
    if (parser->status == SL_OK)
        refuse_cycles(parser, builder->trace->rank_ops[builder->job->first_rank + rank]);
}

static void read_ranks(struct parser *parser, int count)
{
    uint32_t *rank_lines = sl_alloc_zeroed((size_t)count, sizeof *rank_lines);
    while (parser->token.length)
        read_rank(parser, rank_lines);
    for (int rank = 0; rank < count; rank++)
        if (!rank_lines[rank])
            fail(parser, parser->taken.line, "the file ends without rank %d of %d", rank, count);
    free(rank_lines);
}

sl_status sim_goal_parse(struct sim_builder *builder, const char *text, size_t length)
{
    if (strlen(text) < length)
        return sl_fail(SL_ERR_OTHER, "it is neither GOAL, as text in UTF-8, nor an .otf2 file");
    builder->job->origin = "line";
    struct parser parser = {.builder = builder, .rest = text, .line = 1, .token.line = 1};
    take(&parser);
    expect(&parser, "num_ranks");
    int64_t count = take_number(&parser, "a number of ranks", 1, SIM_MOST_RANKS);
    if ((size_t)count > length)
        fail(&parser, parser.taken.line, "the file is too short for %" PRId64 " ranks", count);
    if (parser.status == SL_OK)
        parser.status = sim_build_ranks(builder, count);
    if (parser.status == SL_OK)
        read_ranks(&parser, (int)count);
    free(parser.labels.items);
    free(parser.requirements.items);
    return parser.status;
}
