#include "mpi/io/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "sluice-io-XXXXXX";
static int has_folder;

static void remove_folder(void)
{
    if (chdir("..") != 0 || rmdir(folder) != 0) {
        perror("the test's folder cannot be removed");
        _exit(EXIT_FAILURE);
    }
}

static void enter_folder(void)
{
    if (has_folder++)
        return;
    if (rank == 0)
        CHECK(mkdtemp(folder) && chmod(folder, ACCESSPERMS) == 0 && atexit(remove_folder) == 0);
    MPI_Bcast(folder, sizeof folder, MPI_CHAR, 0, WORLD);
    CHECK(chdir(folder) == 0);
}

MPI_Info info_of(const char *const *hints)
{
    MPI_Info info;
    MPI_Info_create(&info);
    for (; hints && *hints; hints += 2)
        MPI_Info_set(info, hints[0], hints[1]);
    return info;
}

MPI_File scratch_open(MPI_Comm comm, int more_mode, const char *const *hints)
{
    enter_folder();
    MPI_Info info = info_of(hints);
    MPI_File file;
    int mode = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE | more_mode;
    CHECK_EQUAL(MPI_File_open(comm, NAME, mode, info, &file), MPI_SUCCESS);
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    MPI_Info_free(&info);
    return file;
}

void scratch_make(const void *bytes, size_t count)
{
    enter_folder();
    MPI_Barrier(WORLD);
    if (rank == 0) {
        FILE *stream = fopen(NAME, "w");
        CHECK(stream && fwrite(bytes, 1, count, stream) == count && fclose(stream) == 0);
    }
    MPI_Barrier(WORLD);
}

void scratch_delete(void)
{
    MPI_Barrier(WORLD);
    if (rank == 0)
        CHECK_EQUAL(MPI_File_delete(NAME, MPI_INFO_NULL), MPI_SUCCESS);
    MPI_Barrier(WORLD);
}

void scratch_check(const void *bytes, size_t count)
{
    MPI_Barrier(WORLD);
    if (rank == 0) {
        char *found = malloc(count + 1);
        FILE *stream = fopen(NAME, "r");
        CHECK(found && stream);
        CHECK_EQUAL(fread(found, 1, count + 1, stream), count);
        CHECK(memcmp(found, bytes, count) == 0);
        fclose(stream);
        free(found);
    }
    MPI_Barrier(WORLD);
}

void view_strided(MPI_File file, int first, int block, int stride)
{
    MPI_Datatype tile;
    MPI_Type_create_subarray(1, &stride, &block, &first, MPI_ORDER_C, MPI_INT, &tile);
    MPI_Type_commit(&tile);
    CHECK_EQUAL(MPI_File_set_view(file, 0, MPI_INT, tile, "native", MPI_INFO_NULL), MPI_SUCCESS);
    MPI_Type_free(&tile);
}

int elements_in(const MPI_Status *status, MPI_Datatype type)
{
    int count;
    MPI_Get_elements(status, type, &count);
    return count;
}
