/* What stands out in a report, in words. docs/traffic.md gives the thresholds. */
#ifndef SL_REPORT_FINDINGS_H
#define SL_REPORT_FINDINGS_H
#include "report/report.h"

enum { SL_MOST_FINDINGS = 24, SL_OF_NO_RANK = -1 };

struct sl_traffic_finding {
    const char *kind; /* One word, for programs. */
    int rank;         /* The one that it is about, or SL_OF_NO_RANK. */
    char text[400];
};

/* The weightiest come first. */
struct sl_findings {
    int count;
    struct sl_traffic_finding each[SL_MOST_FINDINGS];
};

/* `period` is what the report covers, as in "the run". */
void sl_findings_of(const struct sl_report *report, const char *period,
                    struct sl_findings *findings);

#endif
