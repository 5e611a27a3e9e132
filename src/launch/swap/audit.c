/* The audit library (rtld-audit(7)). It sees each name before the loader searches for it, and so
 * wins over an RPATH, which LD_LIBRARY_PATH does not.
 *
 * Freestanding: it calls nothing, not even libc. The loader holds its lock around every call.
 * All names of one library lead to one file, which the loader maps only once. */
#include "base/compiler.h"
#include "launch/swap/swap.h"

#include <link.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/syscall.h>

enum { TEXT_BYTES = 512, STANDARD_ERROR = 2, REFUSED = 1 };

struct text {
    char bytes[TEXT_BYTES];
    size_t length;
};

/* A name stands for itself with any further version numbers after it. */
static const struct {
    const char *theirs, *unversioned, *ours;
} SWAPS[] = {
    {"libmpi.so.12", "libmpi.so", "libmpi.so.12"},
    {"libmpich.so.12", "libmpich.so", "libmpi.so.12"},
    {"libmpifort.so.12", "libmpifort.so", "libmpifort.so.12"},
    {"libmpichfort.so.12", "libmpichfort.so", "libmpifort.so.12"},
    {"libmpicxx.so.12", "libmpicxx.so", "libmpicxx.so.12"},
    {"libmpichcxx.so.12", "libmpichcxx.so", "libmpicxx.so.12"},
    {"libmpi_abi.so.1", "libmpi_abi.so", "libmpi_abi.so.1"},
};
static const char *const OPEN_MPI[] = {"libmpi.so.40", "libmpi.so.20", "libmpi.so.1",
                                       "libmpi.so.0"};

static struct text directory; /* Ours, with its last slash. */
static int launcher = -1;
static bool program_started;

static long system_call(long number, long a, long b, long c, long d)
{
#if defined(__x86_64__)
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = 0, r9 __asm__("r9") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c, x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = 0, x5 __asm__("x5") = 0;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
#else
#error "The swap makes system calls only on x86-64 and AArch64."
#endif
}

/* What follows `prefix` in `text`, or NULL if it does not start so. */
static const char *after(const char *text, const char *prefix)
{
    for (; *prefix; prefix++)
        if (*text++ != *prefix)
            return NULL;
    return text;
}

/* What does not fit is left out. */
static void append(struct text *text, const char *more)
{
    while (*more && text->length + 1 < sizeof text->bytes)
        text->bytes[text->length++] = *more++;
    text->bytes[text->length] = '\0';
}

static const char *file_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

/* Whether `name` is `wanted`, or goes on from it with `separator`. */
static bool is_named(const char *name, const char *wanted, char separator)
{
    for (; *wanted && *name == *wanted; wanted++)
        name++;
    return !*wanted && (*name == '\0' || *name == separator);
}

static void find_directory(const char *libraries)
{
    const char *entry = libraries, *next = libraries;
    for (; *next && !is_named(next, "/" SL_SWAP_LIBRARY, ':'); next++)
        if (*next == ':')
            entry = next + 1;
    if (!*next || next + 1 - entry >= TEXT_BYTES)
        return;
    append(&directory, entry);
    directory.length = (size_t)(next + 1 - entry);
    directory.bytes[directory.length] = '\0';
}

static void find_launcher(const char *digits)
{
    int fd = 0, count = 0;
    for (; count < 9 && digits[count] >= '0' && digits[count] <= '9'; count++)
        fd = fd * 10 + (digits[count] - '0');
    if (count > 0 && !digits[count])
        launcher = fd;
}

/* glibc passes constructors the arguments of main. */
__attribute__((constructor)) static void read_environment(int argc, char **argv, char **environment)
{
    (void)argc, (void)argv;
    for (const char *value; *environment; environment++) {
        if ((value = after(*environment, "LD_AUDIT=")))
            find_directory(value);
        else if ((value = after(*environment, "PMI_FD=")))
            find_launcher(value);
    }
}

/* Sent as an abort, the complaint is printed once however many ranks make it. */
static void refuse_if_open_mpi(const char *name)
{
    size_t i = 0;
    while (i < SL_COUNT_OF(OPEN_MPI) && !is_named(name, OPEN_MPI[i], '.'))
        i++;
    if (i == SL_COUNT_OF(OPEN_MPI))
        return;
    static struct text line;
    append(&line, "cmd=abort exitcode=1 message=");
    size_t message = line.length;
    append(&line, "this program was built for Open MPI (");
    append(&line, OPEN_MPI[i]);
    append(&line, "), whose ABI Sluice does not have; rebuild it with Sluice's mpicc\n");
    if (system_call(SYS_sendto, launcher, (long)line.bytes, (long)line.length, MSG_NOSIGNAL) < 0)
        system_call(SYS_write, STANDARD_ERROR, (long)(line.bytes + message),
                    (long)(line.length - message), 0);
    system_call(SYS_exit_group, REFUSED, 0, 0, 0);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

/* Version 1 has all that we use, so any glibc will do, whichever built us. */
SL_EXPORT unsigned la_version(unsigned version)
{
    return SL_MIN(version, LAV_CURRENT);
}

SL_EXPORT void la_preinit(uintptr_t *cookie)
{
    (void)cookie;
    program_started = true;
}

SL_EXPORT char *la_objsearch(const char *path, uintptr_t *cookie, unsigned stage)
{
    (void)cookie;
    if (stage != LA_SER_ORIG || directory.length == 0)
        return (char *)path;
    const char *name = file_name(path);
    /* A running program may only be probing for Open MPI. What counts then is that it loads. */
    if (!program_started)
        refuse_if_open_mpi(name);
    for (size_t i = 0; i < SL_COUNT_OF(SWAPS); i++)
        if (is_named(name, SWAPS[i].theirs, '.') || is_named(name, SWAPS[i].unversioned, '\0')) {
            static struct text ours;
            ours.length = 0;
            append(&ours, directory.bytes);
            append(&ours, SWAPS[i].ours);
            return ours.bytes;
        }
    return (char *)path;
}

/* Asks for no symbol bindings, so calls cost nothing extra. */
SL_EXPORT unsigned la_objopen(struct link_map *object, Lmid_t namespace, uintptr_t *cookie)
{
    (void)namespace, (void)cookie;
    refuse_if_open_mpi(file_name(object->l_name));
    return 0;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
