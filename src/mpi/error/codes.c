#include "mpi/error/codes.h"

#include <stdio.h>

static const char *const meanings[SL_STATUS_COUNT] = {
    [SL_OK] = "no error",
    [SL_ERR_BUFFER] = "invalid buffer",
    [SL_ERR_COUNT] = "invalid count",
    [SL_ERR_TYPE] = "invalid datatype",
    [SL_ERR_TAG] = "invalid tag",
    [SL_ERR_COMM] = "invalid communicator",
    [SL_ERR_RANK] = "invalid rank",
    [SL_ERR_REQUEST] = "invalid request",
    [SL_ERR_ROOT] = "invalid root",
    [SL_ERR_GROUP] = "invalid group",
    [SL_ERR_OP] = "invalid operation",
    [SL_ERR_TOPOLOGY] = "invalid topology",
    [SL_ERR_DIMS] = "invalid dimensions",
    [SL_ERR_ARG] = "invalid argument",
    [SL_ERR_UNKNOWN] = "unknown error",
    [SL_ERR_TRUNCATE] = "message truncated",
    [SL_ERR_OTHER] = "other error",
    [SL_ERR_INTERN] = "internal error",
    [SL_ERR_PENDING] = "request still pending",
    [SL_ERR_IN_STATUS] = "the error code is in a status",
    [SL_ERR_ACCESS] = "permission denied",
    [SL_ERR_AMODE] = "invalid file access mode",
    [SL_ERR_ASSERT] = "invalid assertion",
    [SL_ERR_BAD_FILE] = "invalid file name",
    [SL_ERR_BASE] = "invalid base address",
    [SL_ERR_CONVERSION] = "a data conversion function failed",
    [SL_ERR_DISP] = "invalid displacement",
    [SL_ERR_DUP_DATAREP] = "data representation already defined",
    [SL_ERR_FILE_EXISTS] = "file exists",
    [SL_ERR_FILE_IN_USE] = "file in use",
    [SL_ERR_FILE] = "invalid file handle",
    [SL_ERR_INFO_KEY] = "invalid info key",
    [SL_ERR_INFO_NOKEY] = "no such info key",
    [SL_ERR_INFO_VALUE] = "invalid info value",
    [SL_ERR_INFO] = "invalid info object",
    [SL_ERR_IO] = "input or output failed",
    [SL_ERR_KEYVAL] = "invalid attribute key",
    [SL_ERR_LOCKTYPE] = "invalid lock type",
    [SL_ERR_NAME] = "no such service name",
    [SL_ERR_NO_MEM] = "out of memory",
    [SL_ERR_NOT_SAME] = "the processes' arguments or calls differ",
    [SL_ERR_NO_SPACE] = "no space left",
    [SL_ERR_NO_SUCH_FILE] = "no such file",
    [SL_ERR_PORT] = "invalid port name",
    [SL_ERR_QUOTA] = "quota exceeded",
    [SL_ERR_READ_ONLY] = "read-only file or file system",
    [SL_ERR_RMA_ATTACH] = "memory cannot be attached to the window",
    [SL_ERR_RMA_CONFLICT] = "conflicting accesses to a window",
    [SL_ERR_RMA_RANGE] = "target memory is outside the window",
    [SL_ERR_RMA_SHARED] = "memory cannot be shared",
    [SL_ERR_RMA_SYNC] = "wrong synchronisation of one-sided calls",
    [SL_ERR_SERVICE] = "invalid service name",
    [SL_ERR_SIZE] = "invalid size",
    [SL_ERR_SPAWN] = "processes cannot be spawned",
    [SL_ERR_UNSUPPORTED_DATAREP] = "unsupported data representation",
    [SL_ERR_UNSUPPORTED_OPERATION] = "unsupported operation",
    [SL_ERR_WIN] = "invalid window",
    [SL_ERR_RMA_FLAVOR] = "wrong flavour of window",
    [SL_ERR_PROC_ABORTED] = "a peer has aborted",
    [SL_ERR_VALUE_TOO_LARGE] = "value too large to store",
    [SL_ERR_SESSION] = "invalid session",
    [SL_ERR_ERRHANDLER] = "invalid error handler",
    [SL_ERR_ABI] = "invalid use of the ABI",
    [SL_ERR_PROC_FAILED] = "process failure",
    [SL_ERR_PROC_FAILED_PENDING] = "a process failure holds up the request",
    [SL_ERR_REVOKED] = "the communicator is revoked",
};

static struct message {
    int number; /* Zero, which is success, marks a place never used. */
    char text[SL_ERROR_STRING_BYTES];
} messages[SL_KEPT_MESSAGES];
static unsigned next_message;

void sl_error_remember(struct sl_error_code code, const char *call)
{
    struct message *message = &messages[next_message++ % SL_KEPT_MESSAGES];
    message->number = code.number;
    sl_error_compose(code.class, call, message->text);
}

void sl_error_compose(sl_status class, const char *call, char text[SL_ERROR_STRING_BYTES])
{
    snprintf(text, SL_ERROR_STRING_BYTES, "%s: %s: %s", call, meanings[class], sl_failure_text());
}

int sl_error_describe(struct sl_error_code code, char text[SL_ERROR_STRING_BYTES])
{
    if (code.class == SL_NO_CLASS)
        return snprintf(text, SL_ERROR_STRING_BYTES, "error code %d", code.number);

    const char *known = code.text ? code.text : meanings[code.class];
    for (int i = 0; i < SL_KEPT_MESSAGES && code.number != 0; i++)
        if (messages[i].number == code.number)
            known = messages[i].text;
    return snprintf(text, SL_ERROR_STRING_BYTES, "%s", known);
}

static sl_status refuse_number(struct sl_error_code code)
{
    return sl_fail(SL_ERR_ARG, "errorcode is %d, which is not an error code", code.number);
}

sl_status sl_error_class(struct sl_error_code code, int *class)
{
    if (code.class == SL_NO_CLASS)
        return refuse_number(code);
    *class = code.class_number;
    return SL_OK;
}

sl_status sl_error_string(struct sl_error_code code, char *string, int *length)
{
    if (code.class == SL_NO_CLASS)
        return refuse_number(code);
    *length = sl_error_describe(code, string);
    return SL_OK;
}
