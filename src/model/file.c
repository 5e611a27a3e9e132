#include "model/file.h"

#include "base/files.h"

#include <stdio.h>
#include <string.h>

#define FORMAT "sluice-model"
enum { VERSION = 1 };

/* Far beyond any real value, and small enough that no prediction overflows. */
static const double MOST = 1e15;

static json_t *range_to_json(const struct sl_model_range *range)
{
    const struct sl_loggp *loggp = &range->loggp;
    json_t *object =
        json_pack("{sI s{sf sf sf sf sf}}", "from_bytes", (json_int_t)range->from_bytes, "loggp",
                  "L_ns", loggp->latency_ns, "o_send_ns", loggp->send_ns, "o_receive_ns",
                  loggp->receive_ns, "g_ns", loggp->gap_ns, "G_ns_per_byte", loggp->ns_per_byte);
    for (int view = 0; view < SL_MEASURED_VIEWS; view++) {
        json_t *lines = json_object();
        for (int cost = 0; cost < SL_COST_COUNT; cost++) {
            struct sl_cost_line line = range->lines[view][cost];
            json_object_set_new(
                lines, sl_cost_names[cost],
                json_pack("{sf sf}", "ns", line.ns, "ns_per_byte", line.ns_per_byte));
        }
        json_object_set_new(object, sl_view_names[view], lines);
    }
    return object;
}

static json_t *sample_to_json(const struct sl_model_sample *sample)
{
    json_t *object =
        json_pack("{sI sb}", "bytes", (json_int_t)sample->bytes, "fitted", sample->is_fitted);
    for (int view = 0; view < SL_MEASURED_VIEWS; view++) {
        json_t *costs = json_object();
        for (int cost = 0; cost < SL_COST_COUNT; cost++)
            json_object_set_new(costs, sl_cost_names[cost], json_real(sample->ns[view][cost]));
        json_object_set_new(object, sl_view_names[view], costs);
    }
    return object;
}

static json_t *errors_to_json(const struct sl_model *model)
{
    json_t *object = json_object();
    for (int view = 0; view < SL_VIEW_COUNT; view++) {
        json_t *errors = json_object();
        struct sl_model_error error;
        for (int cost = 0; cost < SL_COST_COUNT; cost++)
            if (sl_model_test(model, view, cost, &error))
                json_object_set_new(errors, sl_cost_names[cost],
                                    json_pack("{sf sf}", "mean", error.mean, "worst", error.worst));
        json_object_set_new(object, sl_view_names[view], errors);
    }
    return object;
}

static json_t *size_or_null(int64_t bytes)
{
    return bytes == SL_NEVER_PAYS ? json_null() : json_integer(bytes);
}

json_t *sl_model_to_json(const struct sl_model *model)
{
    json_t *ranges = json_array(), *samples = json_array();
    for (int i = 0; i < model->range_count; i++)
        json_array_append_new(ranges, range_to_json(&model->ranges[i]));
    for (int i = 0; i < model->sample_count; i++)
        json_array_append_new(samples, sample_to_json(&model->samples[i]));
    return json_pack("{ss si ss ss s{so so} so so so}", "format", FORMAT, "version", VERSION,
                     "transport", model->transport, "offload", model->offload,
                     "offload_pays_from_bytes", "model", size_or_null(sl_model_pays_from(model)),
                     "samples", size_or_null(sl_samples_pay_from(model)), "errors",
                     errors_to_json(model), "ranges", ranges, "samples", samples);
}

/* Reading. Each failure's text gains the name of each member around it. */

static sl_status within(const char *member, sl_status status)
{
    return status == SL_OK ? SL_OK : sl_fail(status, "%s.%s", member, sl_failure_text());
}

static sl_status within_item(const char *list, int index, sl_status status)
{
    return status == SL_OK ? SL_OK : sl_fail(status, "%s[%d].%s", list, index, sl_failure_text());
}

static sl_status read_numbers(const json_t *object, int count, const char *const *keys,
                              double *const *numbers)
{
    for (int i = 0; i < count; i++) {
        const json_t *value = json_object_get(object, keys[i]);
        *numbers[i] = json_number_value(value);
        if (!json_is_number(value) || *numbers[i] < 0 || *numbers[i] > MOST)
            return sl_fail(SL_ERR_OTHER, "%s must be a number from 0 to %g", keys[i], MOST);
    }
    return SL_OK;
}

static sl_status read_size(const json_t *object, const char *key, int64_t above, int64_t *bytes)
{
    const json_t *value = json_object_get(object, key);
    *bytes = json_integer_value(value);
    if (!json_is_integer(value) || *bytes <= above || (double)*bytes > MOST)
        return sl_fail(SL_ERR_OTHER, "%s must be a whole number from %lld to %g", key,
                       (long long)above + 1, MOST);
    return SL_OK;
}

static sl_status read_text(const json_t *object, const char *key, char text[SL_MODEL_TEXT_BYTES])
{
    const char *value = json_string_value(json_object_get(object, key));
    if (!value || snprintf(text, SL_MODEL_TEXT_BYTES, "%s", value) >= SL_MODEL_TEXT_BYTES)
        return sl_fail(SL_ERR_OTHER, "%s must be a text of under %d bytes", key,
                       SL_MODEL_TEXT_BYTES);
    return SL_OK;
}

static sl_status read_lines(const json_t *object, struct sl_cost_line lines[SL_COST_COUNT])
{
    sl_status status = SL_OK;
    for (int cost = 0; cost < SL_COST_COUNT && status == SL_OK; cost++) {
        const char *name = sl_cost_names[cost];
        status =
            within(name, read_numbers(json_object_get(object, name), 2,
                                      (const char *[]){"ns", "ns_per_byte"},
                                      (double *[]){&lines[cost].ns, &lines[cost].ns_per_byte}));
    }
    return status;
}

static sl_status read_range(const json_t *object, int64_t above, struct sl_model_range *range)
{
    static const char *const KEYS[] = {"L_ns", "o_send_ns", "o_receive_ns", "g_ns",
                                       "G_ns_per_byte"};
    struct sl_loggp *loggp = &range->loggp;
    double *const numbers[] = {&loggp->latency_ns, &loggp->send_ns, &loggp->receive_ns,
                               &loggp->gap_ns, &loggp->ns_per_byte};
    sl_status status = read_size(object, "from_bytes", above, &range->from_bytes);
    if (status == SL_OK)
        status = within("loggp", read_numbers(json_object_get(object, "loggp"), SL_COUNT_OF(KEYS),
                                              KEYS, numbers));
    for (int view = 0; view < SL_MEASURED_VIEWS && status == SL_OK; view++) {
        const char *name = sl_view_names[view];
        status = within(name, read_lines(json_object_get(object, name), range->lines[view]));
    }
    return status;
}

static sl_status read_sample(const json_t *object, int64_t above, struct sl_model_sample *sample)
{
    const json_t *fitted = json_object_get(object, "fitted");
    sample->is_fitted = json_is_true(fitted);
    sl_status status = json_is_boolean(fitted)
                           ? read_size(object, "bytes", above, &sample->bytes)
                           : sl_fail(SL_ERR_OTHER, "fitted must be true or false");
    for (int view = 0; view < SL_MEASURED_VIEWS && status == SL_OK; view++) {
        double *numbers[SL_COST_COUNT];
        for (int cost = 0; cost < SL_COST_COUNT; cost++)
            numbers[cost] = &sample->ns[view][cost];
        const char *name = sl_view_names[view];
        status = within(name, read_numbers(json_object_get(object, name), SL_COST_COUNT,
                                           sl_cost_names, numbers));
    }
    return status;
}

static sl_status read_lists(const json_t *ranges, const json_t *samples, struct sl_model *model)
{
    if (json_array_size(ranges) == 0 || json_array_size(ranges) > SL_MODEL_MOST_RANGES)
        return sl_fail(SL_ERR_OTHER, "ranges must be a list of 1 to %d", SL_MODEL_MOST_RANGES);
    if ((samples && !json_is_array(samples)) || json_array_size(samples) > SL_MODEL_MOST_SAMPLES)
        return sl_fail(SL_ERR_OTHER, "samples must be a list of at most %d", SL_MODEL_MOST_SAMPLES);
    model->range_count = (int)json_array_size(ranges);
    model->sample_count = (int)json_array_size(samples);
    sl_status status = SL_OK;
    for (int i = 0; i < model->range_count && status == SL_OK; i++)
        status =
            within_item("ranges", i,
                        read_range(json_array_get(ranges, (size_t)i),
                                   i ? model->ranges[i - 1].from_bytes : -1, &model->ranges[i]));
    for (int i = 0; i < model->sample_count && status == SL_OK; i++)
        status = within_item("samples", i,
                             read_sample(json_array_get(samples, (size_t)i),
                                         i ? model->samples[i - 1].bytes : -1, &model->samples[i]));
    return status;
}

sl_status sl_model_from_json(const json_t *document, struct sl_model *model)
{
    const char *format = json_string_value(json_object_get(document, "format"));
    json_int_t version = json_integer_value(json_object_get(document, "version"));
    if (!format || strcmp(format, FORMAT) != 0)
        return sl_fail(SL_ERR_OTHER, "it is no model, which has \"format\": \"" FORMAT "\"");
    if (version > VERSION)
        return sl_fail(SL_ERR_OTHER, "version %lld is for a later release of Sluice", version);
    if (version != VERSION)
        return sl_fail(SL_ERR_OTHER, "version must be the whole number %d", VERSION);

    struct sl_model read = {0};
    sl_status status = read_text(document, "transport", read.transport);
    if (status == SL_OK)
        status = read_text(document, "offload", read.offload);
    if (status == SL_OK)
        status = read_lists(json_object_get(document, "ranges"),
                            json_object_get(document, "samples"), &read);
    if (status == SL_OK)
        *model = read;
    return status;
}

sl_status sl_model_read(const char *path, struct sl_model *model)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return sl_fail_errno("cannot open %s", path);
    int mark_bytes = 0;
    (void)!fscanf(file, SL_BYTE_ORDER_MARK "%n", &mark_bytes);
    json_error_t error;
    json_t *document = json_loadf(file, JSON_REJECT_DUPLICATES, &error);
    sl_status status = document ? sl_model_from_json(document, model)
                       : ferror(file)
                           ? sl_fail_errno("cannot read it")
                           : sl_fail(SL_ERR_OTHER, "line %d: %s", error.line, error.text);
    json_decref(document);
    fclose(file);
    return status == SL_OK ? SL_OK : sl_fail(status, "%.120s: %s", path, sl_failure_text());
}
