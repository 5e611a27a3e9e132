/* The PMIx client. libpmix is opened only under a launcher that speaks it, and stays open.
 *
 * Only calls that PMIx 2 had are used, and none of the header's macros, which call into the library
 * in some versions and not in others. */
#include "base/clock.h"
#include "base/guest.h"
#include "base/memory.h"
#include "base/settings.h"
#include "boot/hosts.h"
#include "boot/launcher.h"
#include "boot/pmi.h"

#include <dlfcn.h>
#include <errno.h>
#include <pmix.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY "libpmix.so.2"

static struct {
    __typeof__(PMIx_Init) *init;
    __typeof__(PMIx_Put) *put;
    __typeof__(PMIx_Commit) *commit;
    __typeof__(PMIx_Fence) *fence;
    __typeof__(PMIx_Get) *get;
    __typeof__(PMIx_Get_nb) *get_later;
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
        (pmix.get_later = dlsym(library, "PMIx_Get_nb")) &&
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

/* One of the launcher's own facts about the job: a value to free, or NULL. */
static pmix_value_t *look_up(pmix_rank_t rank, const char *key)
{
    pmix_proc_t owner = self;
    owner.rank = rank;
    pmix_info_t manner = AT_ONCE;
    pmix_value_t *value = NULL;
    return pmix.get(&owner, key, &manner, 1, &value) == PMIX_SUCCESS ? value : NULL;
}

/* 0 if the launcher does not say. */
static int look_up_number(pmix_rank_t rank, const char *key)
{
    pmix_value_t *value = look_up(rank, key);
    int number = 0;
    if (value && (value->type == PMIX_UINT32 || value->type == PMIX_INT))
        number = SL_MAX(value->data.integer, 0);
    free(value);
    return number;
}

static bool copy_text(const pmix_value_t *value, char text[SL_BOOT_VALUE_BYTES])
{
    return value && value->type == PMIX_STRING && value->data.string &&
           snprintf(text, SL_BOOT_VALUE_BYTES, "%s", value->data.string) < SL_BOOT_VALUE_BYTES;
}

static sl_status host_name(int rank, char name[SL_BOOT_VALUE_BYTES])
{
    pmix_value_t *value = look_up((pmix_rank_t)rank, PMIX_HOSTNAME);
    bool is_found = copy_text(value, name);
    if (value && value->type == PMIX_STRING)
        free(value->data.string);
    free(value);
    return is_found ? SL_OK : sl_boot_unpublished(PMIX_HOSTNAME);
}

static sl_status connect_to_server(void)
{
    sl_status status = open_library();
    return status == SL_OK ? check(pmix.init(&self, NULL, 0), "reach") : status;
}

static sl_status start(void)
{
    sl_status status = sl_run_as_guest(connect_to_server);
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

struct request {
    pmix_proc_t owner;
    pmix_key_t key;
    sem_t is_answered;
    bool is_found;
    char text[SL_BOOT_VALUE_BYTES];
};

static void take_answer(pmix_status_t result, pmix_value_t *value, void *context)
{
    struct request *request = context;
    request->is_found = result == PMIX_SUCCESS && copy_text(value, request->text);
    sem_post(&request->is_answered);
}

static bool await_answer(struct request *request)
{
    struct timespec due = sl_timespec_of(sl_now_ns() + sl_patience_ns());
    return TEMP_FAILURE_RETRY(sem_clockwait(&request->is_answered, CLOCK_MONOTONIC, &due)) == 0;
}

/* prterun may ask the owner's host, collected or not, and that may be cut off.
 * A request that is given up stays allocated, as its answer may yet come. */
static sl_status get(int owner, const char *key, char value[SL_BOOT_VALUE_BYTES])
{
    struct request *request = sl_alloc_zeroed(1, sizeof *request);
    request->owner = self;
    request->owner.rank = (pmix_rank_t)owner;
    snprintf(request->key, sizeof request->key, "%s", key);
    sem_init(&request->is_answered, 0, 0);
    bool was_asked = pmix.get_later(&request->owner, request->key, NULL, 0, take_answer, request) ==
                     PMIX_SUCCESS;
    if (was_asked && !await_answer(request))
        return sl_fail(SL_ERR_OTHER, "the launcher gets no answer from rank %d's host", owner);
    bool is_found = request->is_found;
    memcpy(value, request->text, sizeof request->text);
    free(request);
    return is_found ? SL_OK : sl_boot_unpublished(key);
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

const struct sl_launcher sl_pmix_launcher = {start,  put,       barrier,  get,
                                             finish, abort_job, host_name};
