/* The PMIx client. libpmix is opened only under a launcher that speaks it, and stays open.
 *
 * Only calls that PMIx 2 had are used, and none of the header's macros, which call into the library
 * in some versions and not in others. */
#include "boot/hosts.h"
#include "boot/launcher.h"
#include "boot/pmi.h"

#include <dlfcn.h>
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY "libpmix.so.2"

enum { GET_TIMEOUT_S = 30 };

static struct {
    __typeof__(PMIx_Init) *init;
    __typeof__(PMIx_Put) *put;
    __typeof__(PMIx_Commit) *commit;
    __typeof__(PMIx_Fence) *fence;
    __typeof__(PMIx_Get) *get;
    __typeof__(PMIx_Finalize) *finalize;
    __typeof__(PMIx_Abort) *abort;
    __typeof__(PMIx_Error_string) *error_string;
} pmix;

static pmix_proc_t self;
static bool is_connected;

static sl_status open_library(void)
{
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (library && (pmix.init = dlsym(library, "PMIx_Init")) &&
        (pmix.put = dlsym(library, "PMIx_Put")) && (pmix.commit = dlsym(library, "PMIx_Commit")) &&
        (pmix.fence = dlsym(library, "PMIx_Fence")) && (pmix.get = dlsym(library, "PMIx_Get")) &&
        (pmix.finalize = dlsym(library, "PMIx_Finalize")) &&
        (pmix.abort = dlsym(library, "PMIx_Abort")) &&
        (pmix.error_string = dlsym(library, "PMIx_Error_string")))
        return SL_OK;
    return sl_fail(SL_ERR_OTHER, "the launcher speaks PMIx, which needs " LIBRARY ": %s",
                   dlerror());
}

static sl_status check(pmix_status_t result, const char *action)
{
    if (result == PMIX_SUCCESS)
        return SL_OK;
    return sl_fail(SL_ERR_OTHER, "cannot %s the launcher through PMIx: %s", action,
                   pmix.error_string(result));
}

static const pmix_info_t COLLECT = {.key = PMIX_COLLECT_DATA,
                                    .value = {.type = PMIX_BOOL, .data.flag = true}};
static const pmix_info_t AT_ONCE = {.key = PMIX_IMMEDIATE,
                                    .value = {.type = PMIX_BOOL, .data.flag = true}};
/* For the ranks' values: prterun may have to fetch them, collected or not, and AT_ONCE fails. */
static const pmix_info_t PATIENTLY = {.key = PMIX_TIMEOUT,
                                      .value = {.type = PMIX_INT, .data.integer = GET_TIMEOUT_S}};

/* A value to free, or NULL. */
static pmix_value_t *look_up(pmix_rank_t rank, const char *key, pmix_info_t manner)
{
    pmix_proc_t owner = self;
    owner.rank = rank;
    pmix_value_t *value = NULL;
    return pmix.get(&owner, key, &manner, 1, &value) == PMIX_SUCCESS ? value : NULL;
}

/* 0 if the launcher does not say. */
static int look_up_number(pmix_rank_t rank, const char *key)
{
    pmix_value_t *value = look_up(rank, key, AT_ONCE);
    int number = 0;
    if (value && (value->type == PMIX_UINT32 || value->type == PMIX_INT))
        number = SL_MAX(value->data.integer, 0);
    free(value);
    return number;
}

/* Copies a value from look_up, and frees it. */
static sl_status take_text(pmix_value_t *value, const char *key, char text[SL_BOOT_VALUE_BYTES])
{
    char *found = value && value->type == PMIX_STRING ? value->data.string : NULL;
    bool fits = found && strlen(found) < SL_BOOT_VALUE_BYTES;
    if (fits)
        memcpy(text, found, strlen(found) + 1);
    free(found);
    free(value);
    return fits ? SL_OK : sl_boot_unpublished(key);
}

static sl_status host_name(int rank, char name[SL_BOOT_VALUE_BYTES])
{
    return take_text(look_up((pmix_rank_t)rank, PMIX_HOSTNAME, AT_ONCE), PMIX_HOSTNAME, name);
}

static sl_status start(void)
{
    sl_status status = open_library();
    if (status == SL_OK)
        status = check(pmix.init(&self, NULL, 0), "reach");
    if (status != SL_OK)
        return status;
    is_connected = true;
    int size = look_up_number(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE);
    if (self.rank >= (pmix_rank_t)size)
        return sl_fail(SL_ERR_OTHER, "PMIx calls this rank %u of %d", self.rank, size);
    sl_job.rank = (int)self.rank;
    sl_job.size = size;
    sl_job.application = look_up_number(self.rank, PMIX_APPNUM);
    sl_job.universe_size = look_up_number(PMIX_RANK_WILDCARD, PMIX_UNIV_SIZE);
    sl_hosts_from_names(host_name);
    return SL_OK;
}

static sl_status put(const char *key, const char *value)
{
    pmix_value_t text = {.type = PMIX_STRING, .data.string = (char *)value};
    pmix_key_t whole_key = "";
    snprintf(whole_key, sizeof whole_key, "%s", key);
    return check(pmix.put(PMIX_GLOBAL, whole_key, &text), "give a value to");
}

/* Asks that every host get every value, so that a later get need wait for no other host. */
static sl_status barrier(void)
{
    pmix_info_t collect = COLLECT;
    sl_status status = check(pmix.commit(), "give values to");
    return status == SL_OK ? check(pmix.fence(NULL, 0, &collect, 1), "meet the other ranks at")
                           : status;
}

static sl_status get(int owner, const char *key, char value[SL_BOOT_VALUE_BYTES])
{
    return take_text(look_up((pmix_rank_t)owner, key, PATIENTLY), key, value);
}

/* A server that must fetch a value gets no answer once its owner has left, so all leave together.
 */
static sl_status finish(void)
{
    sl_status status = check(pmix.fence(NULL, 0, NULL, 0), "meet the other ranks at");
    return status == SL_OK ? check(pmix.finalize(NULL, 0), "take leave of") : status;
}

static void abort_job(int exit_code)
{
    if (is_connected)
        pmix.abort(sl_pmi_exit_status(exit_code), "", NULL, 0);
}

const struct sl_launcher sl_pmix_launcher = {start, put, barrier, get, finish, abort_job};
