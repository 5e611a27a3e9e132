/* The files that this process has read, so that no output replaces one. A file is known by its
 * device and inode, under whatever name. */
#ifndef SL_SIM_BASE_INPUTS_H
#define SL_SIM_BASE_INPUTS_H
#include <stdbool.h>

/* A folder stands for the files that are in it. */
void sim_note_input(const char *path);

/* Never true of a device or a pipe, which writing does not replace. */
bool sim_is_input(const char *path);

#endif
