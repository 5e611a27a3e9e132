/* What a message between two ranks costs: LogGP, and an offload model after EMO.
 *
 * Each protocol has a range of sizes, within which every cost is a constant and a part for each
 * byte. docs/benchmarks.md defines the costs, and the file that holds a model. */
#ifndef SL_MODEL_MODEL_H
#define SL_MODEL_MODEL_H
#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>

enum { SL_MODEL_MOST_RANGES = 16, SL_MODEL_MOST_SAMPLES = 64, SL_MODEL_TEXT_BYTES = 128 };

enum sl_cost {
    SL_COST_LATENCY,
    SL_COST_GAP,
    SL_COST_SEND,
    SL_COST_RECEIVE,
    SL_COST_AGENT,
    SL_COST_COUNT
};

/* The first two are measured, without the agent and with it. LogGP restates the first in fewer
 * parameters, and has no SL_COST_AGENT. */
enum sl_view { SL_VIEW_HOST, SL_VIEW_OFFLOADED, SL_VIEW_LOGGP, SL_VIEW_COUNT };
enum { SL_MEASURED_VIEWS = SL_VIEW_LOGGP };

extern const char *const sl_cost_names[SL_COST_COUNT], *const sl_view_names[SL_VIEW_COUNT];

struct sl_cost_line {
    double ns, ns_per_byte;
};

struct sl_loggp {
    double latency_ns, send_ns, receive_ns, gap_ns, ns_per_byte; /* L, o, o, g and G. */
};

/* It reaches to the next one. The first also serves for shorter messages. */
struct sl_model_range {
    int64_t from_bytes;
    struct sl_loggp loggp;
    struct sl_cost_line lines[SL_MEASURED_VIEWS][SL_COST_COUNT];
};

struct sl_model_sample {
    int64_t bytes;
    bool is_fitted; /* Or else held back, to test the fit. */
    double ns[SL_MEASURED_VIEWS][SL_COST_COUNT];
};

/* Ranges and samples are in ascending order. One that was written by hand may have no samples. */
struct sl_model {
    char transport[SL_MODEL_TEXT_BYTES], offload[SL_MODEL_TEXT_BYTES];
    int range_count, sample_count;
    struct sl_model_range ranges[SL_MODEL_MOST_RANGES];
    struct sl_model_sample samples[SL_MODEL_MOST_SAMPLES];
};

/* From the samples' sizes alone, chooses the ranges and the samples to fit. Fails with SL_ERR_ARG
 * if a range has too few. */
sl_status sl_model_plan(struct sl_model *model);

/* Sets the parameters of a planned model from its samples. None is negative. */
void sl_model_fit(struct sl_model *model);

const struct sl_model_range *sl_model_range_of(const struct sl_model *model, int64_t bytes);

double sl_model_predict_ns(const struct sl_model *model, enum sl_view view, enum sl_cost cost,
                           int64_t bytes);

/* What an error in a cost is a fraction of: the cost, unless that is too small to measure. */
double sl_cost_scale_ns(enum sl_cost cost, double ns);

struct sl_model_error {
    double mean, worst;
};

/* Relative errors at the samples that were held back. Returns false if there is nothing to test. */
bool sl_model_test(const struct sl_model *model, enum sl_view view, enum sl_cost cost,
                   struct sl_model_error *error);

enum { SL_NEVER_PAYS = -1 };

/* Offload pays where it takes a fifth or more off the two overheads together. These give the size
 * from which it always does, within the sizes that were measured: by the model, and at the samples.
 */
int64_t sl_model_pays_from(const struct sl_model *model);
int64_t sl_samples_pay_from(const struct sl_model *model);

#endif
