/* Ways to fill sl_job.host_of and sl_job.host_count, once sl_job.size is known. */
#ifndef SL_BOOT_HOSTS_H
#define SL_BOOT_HOSTS_H
#include "boot/boot.h"

void sl_hosts_all_one(void);

/* From a PMI_process_mapping. Changes nothing if that is of no use. */
void sl_hosts_from_mapping(const char *mapping);

/* Ranks whose hosts have the same name share a host. Changes nothing if a name cannot be had. */
sl_status sl_hosts_from_names(sl_status (*name_of)(int rank, char name[SL_BOOT_VALUE_BYTES]));

/* From names that the ranks exchange through the store. Collective; each rank reads them all. */
sl_status sl_hosts_by_exchange(void);

#endif
