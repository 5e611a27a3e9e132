#include "base/status.h"

#include "base/flush.h"
#include "base/logbook.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINE_BYTES = 1024 };

static SL_THREAD_LOCAL char failure_text[SL_FAILURE_TEXT_BYTES];
static int reporting_rank = -1;

sl_status sl_fail(sl_status status, const char *format, ...)
{
    /* Formatted aside, because an argument may be the text that this one replaces. */
    char text[SL_FAILURE_TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(failure_text, text, sizeof text);
    return status;
}

sl_status sl_fail_errno(const char *format, ...)
{
    const char *cause = strerror(errno);
    char text[SL_FAILURE_TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return sl_fail(SL_ERR_OTHER, "%s: %s", text, cause);
}

const char *sl_failure_text(void)
{
    return failure_text;
}

void sl_report_as_rank(int rank)
{
    reporting_rank = rank;
}

/* Even dprintf takes a lock, which a last flush may hold for good. */
static void report(const char *text)
{
    char line[LINE_BYTES + sizeof "sluice: rank -2147483648: \n"];
    int length = reporting_rank < 0
                     ? snprintf(line, sizeof line, "sluice: %s\n", text)
                     : snprintf(line, sizeof line, "sluice: rank %d: %s\n", reporting_rank, text);
    TEMP_FAILURE_RETRY(write(STDERR_FILENO, line, (size_t)length));
}

void sl_warn(const char *format, ...)
{
    char text[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    report(text);
}

void sl_die(const char *format, ...)
{
    char text[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    sl_logbook_fail(SL_CAUSE_ERROR, -1, text);
    report(text);
    sl_flush_for_the_last_time();
    sl_logbook_end();
    _exit(EXIT_FAILURE);
}
