#include "launch/static_tls.h"

#include "base/compiler.h"
#include "base/memory.h"
#include "launch/environment.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TUNABLE "glibc.rtld.optional_static_tls="
#define SMALL TUNABLE "4096"    /* Leaves room in a stack of PTHREAD_STACK_MIN. */
#define LARGE TUNABLE "1048576" /* ThreadSanitizer takes 768 KiB. */

enum { MOST_WRAPPER_WORDS = 32, MOST_DYNAMIC_ENTRIES = 512, NAME_BYTES = 256 };

#ifdef __SANITIZE_THREAD__
enum { SLUICE_NEEDS_MUCH = true };
#else
enum { SLUICE_NEEDS_MUCH = false };
#endif

static bool names_large_library(const char *names)
{
    static const char *const LIBRARIES[] = {"libtsan.", "liblsan.", "libclang_rt.scudo"};
    for (size_t i = 0; i < SL_COUNT_OF(LIBRARIES); i++)
        if (strstr(names, LIBRARIES[i]))
            return true;
    return false;
}

/* The first segment of this type; of those that are loaded, the one that holds `address`. */
static bool find_segment(int fd, unsigned type, ElfW(Addr) address, ElfW(Phdr) * segment)
{
    ElfW(Ehdr) header;
    if (pread(fd, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phentsize != sizeof *segment)
        return false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        off_t offset = (off_t)(header.e_phoff + i * sizeof *segment);
        if (pread(fd, segment, sizeof *segment, offset) != sizeof *segment)
            return false;
        if (segment->p_type == type &&
            (type != PT_LOAD || address - segment->p_vaddr < segment->p_filesz))
            return true;
    }
    return false;
}

static bool links_large_library(int fd)
{
    ElfW(Phdr) segment;
    ElfW(Dyn) entries[MOST_DYNAMIC_ENTRIES] = {0};
    if (!find_segment(fd, PT_DYNAMIC, 0, &segment) ||
        pread(fd, entries, sizeof entries - sizeof *entries, (off_t)segment.p_offset) < 0)
        return false;
    ElfW(Addr) names = 0;
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB)
            names = entry->d_un.d_ptr;
    if (!find_segment(fd, PT_LOAD, names, &segment))
        return false;
    ElfW(Off) names_offset = segment.p_offset + (names - segment.p_vaddr);
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++) {
        char name[NAME_BYTES] = "";
        if (entry->d_tag == DT_NEEDED &&
            pread(fd, name, sizeof name - 1, (off_t)(names_offset + entry->d_un.d_val)) > 0 &&
            names_large_library(name))
            return true;
    }
    return false;
}

static bool file_needs_much(const char *path)
{
    /* Merely opening a FIFO or a device can have effects. */
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || !(file.st_mode & S_IXUSR))
        return false;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool needs_much = links_large_library(fd);
    close(fd);
    return needs_much;
}

static bool program_needs_much(const struct sl_program *program)
{
    const char *preloaded = sl_environment_get(&program->environment, "LD_PRELOAD");
    bool needs_much = SLUICE_NEEDS_MUCH || (preloaded && names_large_library(preloaded)) ||
                      file_needs_much(program->path);
    /* Behind a wrapper such as numactl or gdb, the real program is an argument. */
    for (int i = 1; !needs_much && i <= MOST_WRAPPER_WORDS && program->arguments[i]; i++) {
        const char *word = program->arguments[i];
        char *path = *word == '/' || !program->directory
                         ? sl_copy_text(word)
                         : sl_format("%s/%s", program->directory, word);
        needs_much = file_needs_much(path);
        free(path);
    }
    return needs_much;
}

void sl_static_tls_reserve(struct sl_program *program)
{
    const char *tunables = sl_environment_get(&program->environment, "GLIBC_TUNABLES");
    if (!tunables)
        tunables = "";
    /* The small reserve of an mpiexec that this one runs under is not the user's choice. */
    const char *chosen = strstr(tunables, TUNABLE);
    if (chosen && strcmp(chosen, SMALL) != 0)
        return;
    int kept = (int)(chosen ? (size_t)(chosen - tunables) : strlen(tunables));
    sl_environment_format(&program->environment, "GLIBC_TUNABLES=%.*s%s%s", kept, tunables,
                          kept > 0 && !chosen ? ":" : "",
                          program_needs_much(program) ? LARGE : SMALL);
}
