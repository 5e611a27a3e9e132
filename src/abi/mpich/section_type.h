/* The datatype that reaches, in an array section, what another would if the section had no gaps. */
#ifndef SL_ABI_MPICH_SECTION_TYPE_H
#define SL_ABI_MPICH_SECTION_TYPE_H
#include "abi/mpich/bridge.h"
#include "mpi/datatype/datatype.h"

/* One of `*made`, at the section's base, is `count` of `type`, which hold some data and lie within
 * the section. It is committed, and for sl_type_free. It takes constant memory if the elements fill
 * whole rows of the section, and otherwise some for each run. */
sl_status abi_section_type(const struct abi_section *section, sl_count count,
                           struct sl_datatype *type, struct sl_datatype **made);

#endif
