/* The OTF2 library, which is opened on first use and stays open. */
#ifndef SL_MPI_TRACE_LIBRARY_H
#define SL_MPI_TRACE_LIBRARY_H
#include "mpi/types.h"

#include <otf2/otf2.h>

/* clang-format off */
#define SL_OTF2_FUNCTIONS(X)                                                                       \
    X(Archive_Open) X(Archive_Close) X(Archive_SetCreator) X(Archive_SetProperty)                  \
    X(Archive_SetFlushCallbacks) X(Archive_SetMemoryCallbacks) X(Archive_SetCollectiveCallbacks)   \
    X(Archive_OpenEvtFiles) X(Archive_GetEvtWriter) X(Archive_CloseEvtWriter)                      \
    X(Archive_CloseEvtFiles) X(Archive_OpenDefFiles) X(Archive_GetDefWriter)                       \
    X(Archive_CloseDefWriter) X(Archive_CloseDefFiles) X(Archive_GetGlobalDefWriter)               \
    X(Archive_SetDefChunkSize) X(Error_RegisterCallback) X(Error_GetDescription)                   \
    X(IdMap_CreateFromUint32Array) X(IdMap_Free)                                                   \
    X(DefWriter_WriteMappingTable) X(DefWriter_WriteClockOffset)                                   \
    X(GlobalDefWriter_WriteClockProperties) X(GlobalDefWriter_WriteString)                         \
    X(GlobalDefWriter_WriteParadigm) X(GlobalDefWriter_WriteParameter)                             \
    X(GlobalDefWriter_WriteRegion) X(GlobalDefWriter_WriteSystemTreeNode)                          \
    X(GlobalDefWriter_WriteLocationGroup) X(GlobalDefWriter_WriteLocation)                         \
    X(GlobalDefWriter_WriteGroup) X(GlobalDefWriter_WriteComm) X(GlobalDefWriter_WriteInterComm)   \
    X(GlobalDefWriter_WriteRmaWin)                                                                 \
    X(EvtWriter_GetNumberOfEvents) X(EvtWriter_Enter) X(EvtWriter_Leave)                           \
    X(EvtWriter_ParameterUnsignedInt)                                                              \
    X(EvtWriter_MpiSend) X(EvtWriter_MpiIsend) X(EvtWriter_MpiIsendComplete) X(EvtWriter_MpiRecv)  \
    X(EvtWriter_MpiIrecvRequest) X(EvtWriter_MpiIrecv) X(EvtWriter_MpiRequestCancelled)            \
    X(EvtWriter_MpiCollectiveBegin) X(EvtWriter_MpiCollectiveEnd)                                  \
    X(EvtWriter_NonBlockingCollectiveRequest) X(EvtWriter_NonBlockingCollectiveComplete)           \
    X(EvtWriter_RmaWinCreate) X(EvtWriter_RmaWinDestroy) X(EvtWriter_RmaCollectiveBegin)           \
    X(EvtWriter_RmaCollectiveEnd) X(EvtWriter_RmaGroupSync) X(EvtWriter_RmaSync)                   \
    X(EvtWriter_RmaRequestLock) X(EvtWriter_RmaAcquireLock) X(EvtWriter_RmaReleaseLock)            \
    X(EvtWriter_RmaPut) X(EvtWriter_RmaGet) X(EvtWriter_RmaAtomic)                                 \
    X(EvtWriter_RmaOpCompleteNonBlocking)
/* clang-format on */

#define SL_OTF2_MEMBER(name) __typeof__(OTF2_##name) *(name);
extern struct sl_otf2 {
    SL_OTF2_FUNCTIONS(SL_OTF2_MEMBER)
} sl_otf2;

sl_status sl_otf2_open(void);

/* The cause of the first call of OTF2 that has failed, or NULL. So callers need not look at each
 * result; but after a failure no writer that was in use may be used again. */
const char *sl_otf2_failure(void);

/* For OTF2's own collectives. Their data is the communicator. */
extern const OTF2_CollectiveCallbacks sl_otf2_collectives;

#endif
