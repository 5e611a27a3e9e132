/* Killing ranks at moments that follow from the seed in KILL_SEED.
 *
 * A moment is a stage of the program, and so many instructions or microseconds from there on. */
#ifndef TESTS_MPI_FAULT_DOOM_H
#define TESTS_MPI_FAULT_DOOM_H
#include <stdint.h>

enum { DOOM_INIT = -1, DOOM_RECOVERY = -2, DOOM_FINALIZE = -3 }; /* Other stages count from 0. */

/* Zero without the variable. */
uint64_t doom_seed(void);

/* This rank is to die from that stage on. */
void doom_plan(int stage);
void doom_reach(int stage);

/* Finalizes, prints a line that the survivors must have alike, and exits. A rank that was to die,
 * and has got this far, does so now. */
_Noreturn void doom_finish(uint64_t digest);

#endif
