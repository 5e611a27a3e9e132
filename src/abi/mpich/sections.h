/* Array sections with gaps, as the buffers of mpi_f08's calls. bridge.h has the contracts. */
#ifndef SL_ABI_MPICH_SECTIONS_H
#define SL_ABI_MPICH_SECTIONS_H
#include "abi/mpich/bridge.h"

void abi_section_fit(struct abi_held *held, const char *name, const struct abi_section *section,
                     struct abi_message *message);
void *abi_section_copy(struct abi_held *held, const struct abi_section *section, enum abi_use use);
void abi_refuse_gaps(struct abi_held *held, const char *name);
int abi_sections_let_go(struct abi_held *held, int error, const char *call,
                        enum sl_object_kind kind, int handle, const MPI_Request *request);

#endif
