/* Bad arguments, and files that refuse. Unless a case says otherwise, a file's errors return. */
#include "mpi/io/scratch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534 };

static MPI_File open_returning(int mode)
{
    MPI_File file = scratch_open(WORLD, mode, NULL);
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    return file;
}

static int try_open(const char *name, int mode)
{
    MPI_File file;
    int code = MPI_File_open(WORLD, name, mode, MPI_INFO_NULL, &file);
    return code == MPI_SUCCESS ? MPI_File_close(&file) : code;
}

JOB_TEST(opening_names_what_is_wrong_on_every_rank)
{
    scratch_make("", 0);
    CHECK_ERROR(try_open("absent", MPI_MODE_RDWR), MPI_ERR_NO_SUCH_FILE, "absent");
    CHECK_ERROR(try_open(rank == size - 1 ? "absent" : NAME, MPI_MODE_RDONLY), MPI_ERR_NO_SUCH_FILE,
                rank == size - 1 ? "absent" : "of the file: cannot open absent");
    CHECK_ERROR(try_open(NAME, MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL),
                MPI_ERR_FILE_EXISTS, NAME);
    CHECK_ERROR(try_open(".", MPI_MODE_RDONLY), MPI_ERR_BAD_FILE, "directory");
    CHECK_ERROR(try_open("", MPI_MODE_RDONLY), MPI_ERR_BAD_FILE, "empty");
    char name[2000] = "";
    memset(name, 'x', sizeof name - 1);
    CHECK_ERROR(try_open(name, MPI_MODE_RDONLY), MPI_ERR_BAD_FILE, "too long");
    CHECK_ERROR(try_open(NAME, MPI_MODE_RDONLY | MPI_MODE_RDWR), MPI_ERR_AMODE, "just one");
    CHECK_ERROR(try_open(NAME, MPI_MODE_RDONLY | MPI_MODE_CREATE), MPI_ERR_AMODE, "CREATE");
    CHECK_ERROR(try_open(NAME, MPI_MODE_RDWR | 1 << 20), MPI_ERR_AMODE, "bits");
    if (size > 1)
        CHECK_ERROR(try_open(NAME, rank ? MPI_MODE_RDWR : MPI_MODE_RDONLY), MPI_ERR_NOT_SAME,
                    "amode");
    scratch_delete();
    CHECK_ERROR(MPI_File_delete(NAME, MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE, NAME);

    MPI_Barrier(WORLD);
    CHECK(rank > 0 || mkfifo(NAME, DEFFILEMODE) == 0);
    CHECK_ERROR(try_open(NAME, MPI_MODE_WRONLY | MPI_MODE_CREATE), MPI_ERR_UNSUPPORTED_OPERATION,
                "seek");
    scratch_delete();
}

JOB_TEST(permissions_hold_and_a_file_that_cannot_be_read_is_not_sieved)
{
    scratch_make("abcdefghijkl", 12);
    CHECK(chmod(NAME, S_IWUSR | S_IWGRP | S_IWOTH) == 0);
    int user = setfsuid(NOBODY); /* This binds root, and does nothing to anyone else. */
    CHECK_ERROR(try_open(NAME, MPI_MODE_RDONLY), MPI_ERR_ACCESS, "denied");
    MPI_File file;
    CHECK_EQUAL(MPI_File_open(WORLD, NAME, MPI_MODE_WRONLY, MPI_INFO_NULL, &file), MPI_SUCCESS);
    setfsuid((uid_t)user);
    view_strided(file, 0, 1, 2);
    CHECK_EQUAL(MPI_File_write_all(file, "ABCDIJKL", 2, MPI_INT, MPI_STATUS_IGNORE), MPI_SUCCESS);
    CHECK_ERROR(MPI_File_read(file, &user, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_ACCESS,
                "WRONLY");
    MPI_File_close(&file);
    CHECK(chmod(NAME, DEFFILEMODE) == 0);
    scratch_check("ABCDefghIJKL", 12);

    MPI_File_open(WORLD, NAME, MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    CHECK_ERROR(MPI_File_write_all(file, "", 1, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_READ_ONLY,
                "RDONLY");
    CHECK_ERROR(MPI_File_set_size(file, 0), MPI_ERR_READ_ONLY, "RDONLY");
    MPI_File_close(&file);
    scratch_delete();
}

JOB_TEST(a_full_device_fails_every_form_of_write)
{
    static char data[100000];
    MPI_File file;
    MPI_Request request;
    MPI_Status status;
    CHECK_EQUAL(MPI_File_open(WORLD, "/dev/full", MPI_MODE_WRONLY, MPI_INFO_NULL, &file),
                MPI_SUCCESS);
    CHECK_ERROR(MPI_File_write(file, data, 1, MPI_CHAR, &status), MPI_ERR_NO_SPACE, "/dev/full");
    CHECK_EQUAL(elements_in(&status, MPI_CHAR), 0);
    CHECK_ERROR(MPI_File_write_ordered(file, data, rank == 0, MPI_CHAR, &status), MPI_ERR_NO_SPACE,
                "No space");
    MPI_File_write_all_begin(file, data, rank == size - 1, MPI_CHAR);
    CHECK_ERROR(MPI_File_write_all_end(file, data, &status), MPI_ERR_NO_SPACE, "No space");
    MPI_File_iwrite(file, data, sizeof data, MPI_CHAR, &request);
    CHECK_ERROR(MPI_Wait(&request, &status), MPI_ERR_NO_SPACE, "No space");

    /* A failure that nobody waits for comes out of the freeing or else of the closing. */
    MPI_File_iwrite(file, data, sizeof data, MPI_CHAR, &request);
    int freed = MPI_Request_free(&request), closed = MPI_File_close(&file);
    CHECK_ERROR(freed != MPI_SUCCESS ? freed : closed, MPI_ERR_NO_SPACE, "No space");
    CHECK(file == MPI_FILE_NULL);
}

JOB_TEST(the_limit_on_a_files_size_gives_a_short_write_and_no_signal)
{
    enum { LIMIT = 1000 };
    static int data[LIMIT];
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){LIMIT, before.rlim_max});
    MPI_File file = open_returning(MPI_MODE_RDWR);
    MPI_Status status, traded;
    int written = MPI_File_write_at(file, 400, data, LIMIT, MPI_INT, &status);
    int resized = MPI_File_set_size(file, LIMIT + 1),
        reserved = MPI_File_preallocate(file, LIMIT + 1);
    view_strided(file, rank, 1, size);
    int together = MPI_File_write_all(file, data, LIMIT, MPI_INT, &traded);
    setrlimit(RLIMIT_FSIZE, &before);

    CHECK_ERROR(written, MPI_ERR_QUOTA, "ulimit -f");
    CHECK_EQUAL(elements_in(&status, MPI_INT), 150);
    CHECK_ERROR(resized, MPI_ERR_QUOTA, "ulimit -f");
    CHECK_ERROR(reserved, MPI_ERR_QUOTA, "ulimit -f");
    CHECK_ERROR(together, MPI_ERR_QUOTA, "ulimit -f");
    CHECK(size == 1 || elements_in(&traded, MPI_INT) == 0);
    MPI_File_close(&file);
}

static int try_view(MPI_File file, int first_length, int first_place, int second_place)
{
    MPI_Datatype type;
    MPI_Type_indexed(2, (int[]){first_length, 1}, (int[]){first_place, second_place}, MPI_INT,
                     &type);
    MPI_Type_commit(&type);
    int code =
        MPI_File_set_view(file, 0, MPI_INT, rank == 0 ? type : MPI_INT, "native", MPI_INFO_NULL);
    MPI_Type_free(&type);
    return code;
}

JOB_TEST(bad_views_and_places_are_refused)
{
    MPI_File file = open_returning(MPI_MODE_RDWR);
    CHECK_ERROR(try_view(file, 1, -1, 2), MPI_ERR_IO, "negative");
    CHECK_ERROR(try_view(file, 1, 3, 0), MPI_ERR_IO, "rising");
    CHECK_ERROR(try_view(file, 3, 0, 1), MPI_ERR_IO, "overlaps");
    CHECK_ERROR(MPI_File_set_view(file, 0, MPI_INT, MPI_CHAR, "native", MPI_INFO_NULL),
                MPI_ERR_TYPE, "whole number");
    CHECK_ERROR(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "klingon", MPI_INFO_NULL),
                MPI_ERR_UNSUPPORTED_DATAREP, "klingon");
    CHECK_ERROR(MPI_File_set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT, "native",
                                  MPI_INFO_NULL),
                MPI_ERR_ARG, "SEQUENTIAL");

    int value = 0;
    view_strided(file, 0, 1, 4);
    CHECK_ERROR(MPI_File_write(file, &value, 1, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_TYPE,
                "etypes");
    CHECK_ERROR(MPI_File_write_at(file, INT64_MAX / 8, &value, 1, MPI_INT, MPI_STATUS_IGNORE),
                MPI_ERR_ARG, "outside");
    CHECK_ERROR(MPI_File_write_at_all(file, rank - 1, &value, 1, MPI_INT, MPI_STATUS_IGNORE),
                MPI_ERR_ARG, "negative");
    CHECK_ERROR(MPI_File_seek(file, -1, MPI_SEEK_CUR), MPI_ERR_ARG, "outside");
    CHECK_ERROR(MPI_File_seek_shared(file, -1, MPI_SEEK_END), MPI_ERR_ARG, "outside");
    CHECK_ERROR(MPI_File_read_all_end(file, &value, MPI_STATUS_IGNORE), MPI_ERR_IO, "no split");
    MPI_File_read_all_begin(file, &value, 1, MPI_INT);
    CHECK_ERROR(MPI_File_read_all_begin(file, &value, 1, MPI_INT), MPI_ERR_IO, "not ended");
    CHECK_ERROR(MPI_File_write_all_end(file, &value, MPI_STATUS_IGNORE), MPI_ERR_IO,
                "another kind");
    CHECK_EQUAL(MPI_File_read_all_end(file, &value, MPI_STATUS_IGNORE), MPI_SUCCESS);
    scratch_check("", 0);
    MPI_File stale = file;
    MPI_File_close(&file);
    CHECK_ERROR(MPI_File_sync(stale), MPI_ERR_FILE, "open file");
}

static int refuse(void *buffer, MPI_Datatype type, MPI_Count count, void *file_form,
                  MPI_Offset position, void *state)
{
    (void)buffer, (void)type, (void)count, (void)file_form, (void)position, (void)state;
    return rank == 0 ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static int size_natively(MPI_Datatype type, MPI_Aint *extent, void *state)
{
    (void)state;
    return MPI_Type_get_extent(type, &(MPI_Aint){0}, extent);
}

JOB_TEST(a_conversion_that_fails_on_one_rank_fails_the_collective)
{
    MPI_Register_datarep_c("unreadable", refuse, MPI_CONVERSION_FN_NULL_C, size_natively, NULL);
    CHECK_ERROR(MPI_Register_datarep_c("unreadable", NULL, NULL, size_natively, NULL),
                MPI_ERR_DUP_DATAREP, "unreadable");
    MPI_File file = open_returning(MPI_MODE_RDWR);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "unreadable", MPI_INFO_NULL);
    int data[2] = {1, 2};
    MPI_File_write_at_all(file, 0, data, 2, MPI_INT, MPI_STATUS_IGNORE);
    scratch_check(data, sizeof data);
    CHECK_ERROR(MPI_File_read_at_all(file, 0, data, 2, MPI_INT, MPI_STATUS_IGNORE),
                MPI_ERR_CONVERSION, "returned");
    MPI_File_close(&file);
}

static MPI_File blamed;
static int handled;

static void excuse(MPI_File *file, int *code, ...)
{
    *code = MPI_SUCCESS;
    blamed = *file;
    handled++;
}

JOB_TEST(a_file_inherits_the_null_files_handler_and_its_requests_use_it)
{
    MPI_Errhandler handler;
    MPI_File_create_errhandler(excuse, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler);
    CHECK_EQUAL(MPI_File_delete("absent", MPI_INFO_NULL), MPI_SUCCESS);
    CHECK(handled == 1 && blamed == MPI_FILE_NULL);

    MPI_File file;
    MPI_Request request;
    MPI_File_open(WORLD, "/dev/full", MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    MPI_Errhandler_free(&handler);
    MPI_File_iwrite_all(file, "", 1, MPI_CHAR, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(handled == 2 && blamed == file);
    MPI_File_close(&file);
}
