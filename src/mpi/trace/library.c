#include "mpi/trace/library.h"

#include "base/memory.h"
#include "mpi/coll/coll.h"

#include <dlfcn.h>
#include <stdlib.h>

struct sl_otf2 sl_otf2;
static const char *failure;

static OTF2_ErrorCode note_failure(void *data SL_UNUSED, const char *file SL_UNUSED,
                                   uint64_t line SL_UNUSED, const char *function SL_UNUSED,
                                   OTF2_ErrorCode code, const char *format SL_UNUSED,
                                   va_list arguments SL_UNUSED)
{
    if (!failure && code > OTF2_SUCCESS)
        failure = sl_otf2.Error_GetDescription(code);
    return code;
}

const char *sl_otf2_failure(void)
{
    return failure;
}

sl_status sl_otf2_open(void)
{
    void *library = dlopen(SL_OTF2_SONAME, RTLD_NOW | RTLD_LOCAL);
#define FIND(name) &&(sl_otf2.name = dlsym(library, "OTF2_" #name))
    if (!(library SL_OTF2_FUNCTIONS(FIND)))
        return sl_fail(SL_ERR_OTHER, "SLUICE_TRACE needs the OTF2 library: %s", dlerror());
    sl_otf2.Error_RegisterCallback(note_failure, NULL);
    return SL_OK;
}

static OTF2_CallbackCode code_of(sl_status status)
{
    return status == SL_OK ? OTF2_CALLBACK_SUCCESS : OTF2_CALLBACK_ERROR;
}

static struct sl_datatype *type_of(OTF2_Type type)
{
    static const enum sl_predefined_type types[] = {
        [OTF2_TYPE_UINT8] = SL_TYPE_UINT8_T,   [OTF2_TYPE_UINT16] = SL_TYPE_UINT16_T,
        [OTF2_TYPE_UINT32] = SL_TYPE_UINT32_T, [OTF2_TYPE_UINT64] = SL_TYPE_UINT64_T,
        [OTF2_TYPE_INT8] = SL_TYPE_INT8_T,     [OTF2_TYPE_INT16] = SL_TYPE_INT16_T,
        [OTF2_TYPE_INT32] = SL_TYPE_INT32_T,   [OTF2_TYPE_INT64] = SL_TYPE_INT64_T,
        [OTF2_TYPE_FLOAT] = SL_TYPE_FLOAT,     [OTF2_TYPE_DOUBLE] = SL_TYPE_DOUBLE};
    return &sl_predefined_datatypes[types[type]];
}

static OTF2_CallbackCode get_size(void *comm, OTF2_CollectiveContext *context SL_UNUSED,
                                  uint32_t *size)
{
    *size = (uint32_t)((struct sl_comm *)comm)->size;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode get_rank(void *comm, OTF2_CollectiveContext *context SL_UNUSED,
                                  uint32_t *rank)
{
    *rank = (uint32_t)((struct sl_comm *)comm)->rank;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode barrier(void *comm, OTF2_CollectiveContext *context SL_UNUSED)
{
    return code_of(sl_barrier(comm));
}

static OTF2_CallbackCode bcast(void *comm, OTF2_CollectiveContext *context SL_UNUSED, void *data,
                               uint32_t count, OTF2_Type type, uint32_t root)
{
    return code_of(sl_bcast(data, count, type_of(type), (int)root, comm));
}

static OTF2_CallbackCode gather(void *comm, OTF2_CollectiveContext *context SL_UNUSED,
                                const void *in, void *out, uint32_t count, OTF2_Type type,
                                uint32_t root)
{
    return code_of(sl_gather(in, count, type_of(type), out, count, type_of(type), (int)root, comm));
}

static OTF2_CallbackCode scatter(void *comm, OTF2_CollectiveContext *context SL_UNUSED,
                                 const void *in, void *out, uint32_t count, OTF2_Type type,
                                 uint32_t root)
{
    return code_of(
        sl_scatter(in, count, type_of(type), out, count, type_of(type), (int)root, comm));
}

/* The counts, and after them the displacements. */
static sl_count *lay_out(const uint32_t *counts, uint32_t root, const struct sl_comm *comm)
{
    sl_count *layout = sl_alloc_zeroed(2 * (size_t)comm->size, sizeof *layout), end = 0;
    for (int rank = 0; comm->rank == (int)root && rank < comm->size; rank++) {
        layout[comm->size + rank] = end;
        end += layout[rank] = counts[rank];
    }
    return layout;
}

static OTF2_CallbackCode gatherv(void *data, OTF2_CollectiveContext *context SL_UNUSED,
                                 const void *in, uint32_t count, void *out, const uint32_t *counts,
                                 OTF2_Type type, uint32_t root)
{
    struct sl_comm *comm = data;
    sl_count *layout = lay_out(counts, root, comm);
    sl_status status = sl_gatherv(in, count, type_of(type), out, layout, layout + comm->size,
                                  type_of(type), (int)root, comm);
    free(layout);
    return code_of(status);
}

static OTF2_CallbackCode scatterv(void *data, OTF2_CollectiveContext *context SL_UNUSED,
                                  const void *in, const uint32_t *counts, void *out, uint32_t count,
                                  OTF2_Type type, uint32_t root)
{
    struct sl_comm *comm = data;
    sl_count *layout = lay_out(counts, root, comm);
    sl_status status = sl_scatterv(in, layout, layout + comm->size, type_of(type), out, count,
                                   type_of(type), (int)root, comm);
    free(layout);
    return code_of(status);
}

const OTF2_CollectiveCallbacks sl_otf2_collectives = {.otf2_get_size = get_size,
                                                      .otf2_get_rank = get_rank,
                                                      .otf2_barrier = barrier,
                                                      .otf2_bcast = bcast,
                                                      .otf2_gather = gather,
                                                      .otf2_gatherv = gatherv,
                                                      .otf2_scatter = scatter,
                                                      .otf2_scatterv = scatterv};
