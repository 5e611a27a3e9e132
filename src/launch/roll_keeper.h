/* An agent's side of boot/roll.h: it keeps the roll that its ranks read. */
#ifndef SL_LAUNCH_ROLL_KEEPER_H
#define SL_LAUNCH_ROLL_KEEPER_H
#include "boot/roll.h"
#include "launch/link.h"
#include "launch/plan.h"

/* Makes a roll that the plan's programs inherit. Returns NULL if the job needs none. */
struct sl_roll *sl_roll_create(const struct sl_plan *plan);

/* Takes an SL_DEATH or an SL_VOTED. */
void sl_roll_enter(struct sl_roll *roll, const struct sl_link_message *message);

#endif
