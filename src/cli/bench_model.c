/* `sluice bench model`. bench/overlap.c measures, and src/model fits. */
#include "base/draft.h"
#include "base/settings.h"
#include "base/text.h"
#include "cli/study.h"
#include "model/file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SIZES "8,32,128,256,512,1K,2K,3K,4K,8K,12K,16K,24K,32K,48K,64K,128K,256K,512K,1M,2M,4M,8M"

_Static_assert((int)SL_STUDY_MOST_SIZES <= (int)SL_MODEL_MOST_SAMPLES, "every size is a sample");

static void print_parameters(const struct sl_model *model)
{
    printf("LogGP\n%12s %10s %10s %13s %10s %11s\n", "from bytes", "L ns", "o send ns",
           "o receive ns", "g ns", "G ns/byte");
    for (int i = 0; i < model->range_count; i++) {
        const struct sl_loggp *it = &model->ranges[i].loggp;
        printf("%12" PRId64 " %10.0f %10.0f %13.0f %10.0f %11.4f\n", model->ranges[i].from_bytes,
               it->latency_ns, it->send_ns, it->receive_ns, it->gap_ns, it->ns_per_byte);
    }
    printf("\nOffload\n%12s  %-17s %10s %9s %14s %9s\n", "from bytes", "cost", "host ns", "ns/byte",
           "offloaded ns", "ns/byte");
    for (int i = 0; i < model->range_count; i++) {
        for (int cost = 0; cost < SL_COST_COUNT; cost++) {
            struct sl_cost_line host = model->ranges[i].lines[SL_VIEW_HOST][cost];
            struct sl_cost_line offloaded = model->ranges[i].lines[SL_VIEW_OFFLOADED][cost];
            printf("%12" PRId64 "  %-17s %10.0f %9.4f %14.0f %9.4f\n", model->ranges[i].from_bytes,
                   sl_cost_names[cost], host.ns, host.ns_per_byte, offloaded.ns,
                   offloaded.ns_per_byte);
        }
    }
}

static void print_errors(const struct sl_model *model)
{
    printf("\nError at the sizes that were not fitted, mean and worst\n  %-17s", "cost");
    for (int view = 0; view < SL_VIEW_COUNT; view++)
        printf(" %13s", sl_view_names[view]);
    for (int cost = 0; cost < SL_COST_COUNT; cost++) {
        printf("\n  %-17s", sl_cost_names[cost]);
        for (int view = 0; view < SL_VIEW_COUNT; view++) {
            struct sl_model_error error;
            if (sl_model_test(model, view, cost, &error))
                printf(" %5.0f%% %5.0f%%", 100 * error.mean, 100 * error.worst);
            else
                printf(" %13s", "-");
        }
    }
    puts("\n");
}

static void print_verdict(const char *judge, int64_t bytes)
{
    if (bytes == SL_NEVER_PAYS)
        printf("%s, offload does not pay at the longest size.\n", judge);
    else
        printf("%s, offload pays from %" PRId64 " bytes.\n", judge, bytes);
}

static void print_model(const struct sl_model *model)
{
    printf("Transport %s, layout %s\n\n", model->transport, model->offload);
    print_parameters(model);
    if (model->sample_count == 0)
        return;
    print_errors(model);
    print_verdict("By the model", sl_model_pays_from(model));
    print_verdict("As measured", sl_samples_pay_from(model));
}

static sl_status plan(struct sl_study *study, struct sl_model *model)
{
    if (study->transports.count > 1 || study->layouts.count > 1)
        return sl_fail(SL_ERR_ARG, "a model is of one transport and one layout");
    if (study->transports.count == 0)
        sl_choices_add(&study->transports, sl_transport_in_force());
    const char *layout = study->layouts.count ? study->layouts.values[0] : sl_settings.offload;
    study->layouts = (struct sl_choices){{[SL_VIEW_HOST] = "none"}, 1};
    sl_choices_add(&study->layouts, layout);
    if (study->layouts.count != SL_MEASURED_VIEWS)
        return sl_fail(SL_ERR_ARG,
                       "the model compares a layout with none: name one with --offload");

    snprintf(model->transport, sizeof model->transport, "%s", study->transports.values[0]);
    snprintf(model->offload, sizeof model->offload, "%s", layout);
    model->sample_count = study->size_count;
    for (int i = 0; i < study->size_count; i++)
        model->samples[i].bytes = study->sizes[i];
    return sl_model_plan(model);
}

static sl_status measure(const struct sl_study *study, struct sl_model *model)
{
    double *medians;
    sl_status status = sl_study_measure(study, "libexec/sluice-bench",
                                        (const char *[]){"model", NULL}, SL_COST_COUNT, &medians);
    if (status != SL_OK)
        return status;
    const double *next = medians;
    for (int view = 0; view < SL_MEASURED_VIEWS; view++)
        for (int i = 0; i < model->sample_count; i++, next += SL_COST_COUNT)
            memcpy(model->samples[i].ns[view], next, SL_COST_COUNT * sizeof *next);
    free(medians);
    sl_model_fit(model);
    return SL_OK;
}

static sl_status obtain(struct sl_study *study, struct sl_model *model)
{
    if (study->load)
        return study->chooses_jobs
                   ? sl_fail(SL_ERR_ARG, "--load measures nothing, and so goes only "
                                         "with --json and --save")
                   : sl_model_read(study->load, model);
    sl_status status = plan(study, model);
    if (status == SL_OK && study->save)
        status = sl_draft_try(study->save);
    return status == SL_OK ? measure(study, model) : status;
}

static sl_status make_model(int count, char **words)
{
    struct sl_study study = {.name = "model", .letters = "SL", .rounds = 3};
    struct sl_model model = {0};
    sl_status status = sl_study_read(&study, SIZES, count, words);
    if (status == SL_OK)
        status = obtain(&study, &model);
    if (status != SL_OK)
        return status;
    json_t *document = sl_model_to_json(&model);
    if (study.wants_json)
        sl_study_print_json(stdout, document);
    else
        print_model(&model);
    status = study.save ? sl_draft_write(study.save, sl_study_print_json, document) : SL_OK;
    json_decref(document);
    return status;
}

const struct sl_command sl_model_command = {
    .name = "model",
    .help = "Usage: sluice bench model [OPTION...] [-- MPIEXEC_OPTION...]\n\n"
            "Measures messages between two ranks with the agent and without, and fits LogGP and\n"
            "an offload model to every other size. Reports their errors at the rest, and the size\n"
            "from which offload pays.\n\n"
            "  --save FILE       keeps the model, as JSON\n"
            "  --load FILE       shows a model that was kept, and measures nothing\n" SL_STUDY_HELP
            "\nUnless given, the transport and the layout are those in force, and N is 3.\n\n"
            "Example: sluice bench model --save network.json -- -hosts a,b -ppn 1\n",
    .run = make_model,
};
