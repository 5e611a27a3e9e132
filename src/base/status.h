/* The one status type, and the text that goes with a failure.
 *
 * Whoever first diagnoses a failure describes it with sl_fail; callers pass the status up
 * unchanged, and the edge (a binding, or a program's main) shows the text once. */
#ifndef SL_BASE_STATUS_H
#define SL_BASE_STATUS_H
#include "base/compiler.h"

/* MPI's error classes, numbered as in the standard ABI. */
typedef enum {
    SL_OK,
    SL_ERR_BUFFER,
    SL_ERR_COUNT,
    SL_ERR_TYPE,
    SL_ERR_TAG,
    SL_ERR_COMM,
    SL_ERR_RANK,
    SL_ERR_REQUEST,
    SL_ERR_ROOT,
    SL_ERR_GROUP,
    SL_ERR_OP,
    SL_ERR_TOPOLOGY,
    SL_ERR_DIMS,
    SL_ERR_ARG,
    SL_ERR_UNKNOWN,
    SL_ERR_TRUNCATE,
    SL_ERR_OTHER,
    SL_ERR_INTERN,
    SL_ERR_PENDING,
    SL_ERR_IN_STATUS,
    SL_ERR_ACCESS,
    SL_ERR_AMODE,
    SL_ERR_ASSERT,
    SL_ERR_BAD_FILE,
    SL_ERR_BASE,
    SL_ERR_CONVERSION,
    SL_ERR_DISP,
    SL_ERR_DUP_DATAREP,
    SL_ERR_FILE_EXISTS,
    SL_ERR_FILE_IN_USE,
    SL_ERR_FILE,
    SL_ERR_INFO_KEY,
    SL_ERR_INFO_NOKEY,
    SL_ERR_INFO_VALUE,
    SL_ERR_INFO,
    SL_ERR_IO,
    SL_ERR_KEYVAL,
    SL_ERR_LOCKTYPE,
    SL_ERR_NAME,
    SL_ERR_NO_MEM,
    SL_ERR_NOT_SAME,
    SL_ERR_NO_SPACE,
    SL_ERR_NO_SUCH_FILE,
    SL_ERR_PORT,
    SL_ERR_QUOTA,
    SL_ERR_READ_ONLY,
    SL_ERR_RMA_ATTACH,
    SL_ERR_RMA_CONFLICT,
    SL_ERR_RMA_RANGE,
    SL_ERR_RMA_SHARED,
    SL_ERR_RMA_SYNC,
    SL_ERR_SERVICE,
    SL_ERR_SIZE,
    SL_ERR_SPAWN,
    SL_ERR_UNSUPPORTED_DATAREP,
    SL_ERR_UNSUPPORTED_OPERATION,
    SL_ERR_WIN,
    SL_ERR_RMA_FLAVOR,
    SL_ERR_PROC_ABORTED,
    SL_ERR_VALUE_TOO_LARGE,
    SL_ERR_SESSION,
    SL_ERR_ERRHANDLER,
    SL_ERR_ABI,
    /* Those of fault tolerance, which that ABI lacks. */
    SL_ERR_PROC_FAILED,
    SL_ERR_PROC_FAILED_PENDING,
    SL_ERR_REVOKED,
    SL_STATUS_COUNT,

    /* MPI_T's own, which have no text and reach no error handler. Their numbers are ours. */
    SL_TOOL_CANNOT_INIT,
    SL_TOOL_NOT_ACCESSIBLE,
    SL_TOOL_NOT_INITIALIZED,
    SL_TOOL_INVALID,
    SL_TOOL_INVALID_INDEX,
    SL_TOOL_INVALID_SESSION,
    SL_TOOL_INVALID_HANDLE,
    SL_TOOL_INVALID_NAME,
    SL_TOOL_CVAR_SET_NEVER,
    SL_TOOL_PVAR_NO_WRITE,
    SL_TOOL_PVAR_NO_STARTSTOP
} sl_status;

enum { SL_FAILURE_TEXT_BYTES = 256 };

/* Records this thread's failure text and returns `status`. */
SL_COLD sl_status sl_fail(sl_status status, const char *format, ...) SL_PRINTF(2);

/* As sl_fail, with the meaning of errno after the text. Returns SL_ERR_OTHER. */
SL_COLD sl_status sl_fail_errno(const char *format, ...) SL_PRINTF(1);

/* The text of this thread's latest failure. */
const char *sl_failure_text(void);

/* Names this process in what sl_warn and sl_die print. */
void sl_report_as_rank(int rank);

/* Prints one whole line on standard error. */
SL_COLD void sl_warn(const char *format, ...) SL_PRINTF(1);

/* Prints one line and ends the process: for failures that no caller could be told of. */
SL_COLD _Noreturn void sl_die(const char *format, ...) SL_PRINTF(1);

#endif
