/* One frame of `sluice top`: totals, findings, two heat maps and a table of ranks, as far as the
 * screen has room. */
#ifndef SL_INSPECT_TRAFFIC_VIEW_H
#define SL_INSPECT_TRAFFIC_VIEW_H
#include "inspect/screen.h"
#include "inspect/traffic_watch.h"

void sl_traffic_view_draw(struct sl_screen *screen, const struct sl_traffic_watch *watch);

#endif
