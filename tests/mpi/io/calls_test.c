/* Pointers, sizes, hints and views, one behaviour at a time. */
#include "mpi/io/scratch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static MPI_Offset position_of(MPI_File file)
{
    MPI_Offset offset;
    MPI_File_get_position(file, &offset);
    return offset;
}

static MPI_Offset size_of(MPI_File file)
{
    MPI_Offset bytes;
    MPI_File_get_size(file, &bytes);
    return bytes;
}

static void check_hint(MPI_File file, const char *key, const char *want)
{
    MPI_Info info;
    char value[64] = "";
    int room = sizeof value, found;
    MPI_File_get_info(file, &info);
    MPI_Info_get_string(info, key, &room, value, &found);
    CHECK(strcmp(value, want) == 0);
    MPI_Info_free(&info);
}

JOB_TEST(the_own_pointer_follows_reads_writes_and_seeks)
{
    MPI_File file = scratch_open(WORLD, MPI_MODE_RDWR, NULL);
    view_strided(file, 2 * rank, 2, 2 * size);
    int data[8] = {1, 2, 3, 4, 5, 6}, back[8] = {0};
    MPI_Status status;
    MPI_Request request;
    MPI_File_write(file, data, 1, MPI_INT, &status);
    MPI_File_iwrite_all(file, data + 1, 2, MPI_INT, &request);
    CHECK_EQUAL(position_of(file), 3);
    MPI_File_write_all(file, data + 3, 3, MPI_INT, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_sync(file);

    MPI_Offset byte;
    MPI_File_get_byte_offset(file, 3, &byte);
    CHECK_EQUAL(byte, 4 * (2 * size + 2 * rank + 1));
    MPI_File_seek(file, -5, MPI_SEEK_END);
    MPI_File_seek(file, -1, MPI_SEEK_CUR);
    CHECK_EQUAL(position_of(file), 0);
    MPI_File_read_all(file, back, 8, MPI_INT, &status);
    CHECK_EQUAL(elements_in(&status, MPI_INT), 6);
    CHECK_EQUAL(position_of(file), 6);
    CHECK(memcmp(data, back, sizeof data) == 0);
    MPI_File_read(file, back, 8, MPI_INT, &status);
    CHECK_EQUAL(elements_in(&status, MPI_INT), 0);
    MPI_File_close(&file);
    CHECK(file == MPI_FILE_NULL && access(NAME, F_OK) != 0);
}

JOB_TEST(ordered_calls_go_by_rank_and_a_sequential_view_starts_at_the_shared_pointer)
{
    char *want = malloc(4 + 2 * (size_t)size), letter = (char)('a' + rank);
    CHECK(want);
    memcpy(want, (char[]){1, 2, 3, 4}, 4);
    for (int i = 0; i < 2 * size; i++)
        want[4 + i] = (char)('a' + i % size);
    scratch_make(want, 4);

    MPI_File file;
    MPI_File_open(WORLD, "UFS:" NAME, MPI_MODE_WRONLY | MPI_MODE_APPEND | MPI_MODE_SEQUENTIAL,
                  MPI_INFO_NULL, &file);
    MPI_File_write_ordered(file, &letter, 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_CHAR, MPI_CHAR, "internal",
                      MPI_INFO_NULL);
    MPI_File_write_ordered_begin(file, &letter, 1, MPI_CHAR);
    MPI_File_write_ordered_end(file, &letter, MPI_STATUS_IGNORE);
    CHECK_ERROR(MPI_File_write_at(file, 0, &letter, 1, MPI_CHAR, MPI_STATUS_IGNORE),
                MPI_ERR_UNSUPPORTED_OPERATION, "MPI_MODE_SEQUENTIAL");
    MPI_File_close(&file);
    scratch_check(want, 4 + 2 * (size_t)size);

    MPI_Status status;
    char back[2] = "";
    MPI_File_open(WORLD, NAME, MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    MPI_File_seek_shared(file, -3, MPI_SEEK_END);
    MPI_File_read_ordered(file, back, 2, MPI_CHAR, &status);
    CHECK_EQUAL(elements_in(&status, MPI_CHAR), rank == 0 ? 2 : rank == 1);
    CHECK(rank > 0 || back[0] == want[1 + 2 * size]);
    MPI_File_close(&file);
    scratch_delete();
    free(want);
}

JOB_TEST(sizes_change_and_preallocating_loses_nothing)
{
    MPI_File file = scratch_open(WORLD, MPI_MODE_WRONLY, NULL);
    MPI_File_write_at_all(file, 0, "abcdef", 6, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_preallocate(file, 0);
    MPI_File_preallocate(file, 2);
    CHECK_EQUAL(size_of(file), 6);
    MPI_File_set_size(file, 3);
    MPI_File_preallocate(file, 5);
    scratch_check("abc\0", 5);
    MPI_File_close(&file);
}

JOB_TEST(a_view_of_a_trillion_runs_costs_nothing_and_rounds_skip_its_gaps)
{
    const MPI_Count runs = (MPI_Count)1 << 40;
    MPI_File file = scratch_open(WORLD, MPI_MODE_RDWR, NULL);
    MPI_Datatype comb, far;
    MPI_Type_vector_c(runs, 1, size, MPI_INT, &comb);
    MPI_Type_commit(&comb);
    MPI_File_set_view(file, 4 * (MPI_Offset)rank, MPI_INT, comb, "external32", MPI_INFO_NULL);
    MPI_Offset byte;
    MPI_File_get_byte_offset(file, runs - 1, &byte);
    CHECK_EQUAL(byte, 4 * ((runs - 1) * size + rank));

    int data[3] = {rank, 7, 8}, back[3];
    MPI_Type_create_hvector(3, 1, (MPI_Aint)1 << 36, MPI_INT, &far);
    MPI_Type_commit(&far);
    MPI_Info info = info_of((const char *[]){"cb_buffer_size", "64", NULL});
    MPI_File_set_view(file, 4 * (MPI_Offset)rank, MPI_INT, far, "native", info);
    MPI_File_write_at_all(file, 0, data, 3, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at_all(file, 0, back, 3, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(memcmp(data, back, sizeof data) == 0);
    CHECK_EQUAL(size_of(file), ((MPI_Offset)2 << 36) + 4L * size);
    MPI_Info_free(&info);
    MPI_Type_free(&far);
    MPI_Type_free(&comb);
    MPI_File_close(&file);
}

/* Each of two types is made of both that came before, so that no walk may follow every path. */
JOB_TEST(a_view_costs_no_more_for_parts_that_are_shared)
{
    enum { DEPTH = 40 };
    MPI_Datatype pair[2];
    MPI_Type_create_hvector(2, 1, 8, MPI_INT, &pair[0]);
    MPI_Type_create_hvector(2, 1, 12, MPI_INT, &pair[1]);
    MPI_Aint last = 8;
    for (int depth = 0; depth < DEPTH; depth++) {
        MPI_Datatype older[] = {pair[0], pair[1], pair[0]};
        MPI_Aint places[] = {0, (MPI_Aint)32 << depth};
        for (int i = 0; i < 2; i++)
            MPI_Type_create_struct(2, (int[]){1, 1}, places, older + i, &pair[i]);
        MPI_Type_free(&older[0]);
        MPI_Type_free(&older[1]);
        last += places[1];
    }
    MPI_Type_commit(&pair[0]);
    MPI_File file = scratch_open(WORLD, MPI_MODE_RDWR, NULL);
    MPI_File_set_view(file, 0, MPI_INT, pair[0], "external32", MPI_INFO_NULL);
    MPI_Offset byte;
    MPI_File_get_byte_offset(file, ((MPI_Offset)2 << DEPTH) - 1, &byte);
    CHECK_EQUAL(byte, last);
    MPI_File_close(&file);
    MPI_Type_free(&pair[0]);
    MPI_Type_free(&pair[1]);
}

JOB_TEST(a_view_that_is_only_read_may_double_back)
{
    int numbers[] = {0, 1, 2, 3, 4, 5, 6, 7}, want[] = {0, 1, 2, 1, 2, 3, 4, 3, 4, 5, 6, 5, 6, 7};
    scratch_make(numbers, sizeof numbers);
    MPI_Datatype twice, tile;
    MPI_Type_indexed(2, (int[]){3, 1}, (int[]){0, 1}, MPI_INT, &twice);
    MPI_Type_create_resized(twice, 0, 2 * sizeof(int), &tile);
    MPI_Type_commit(&tile);
    MPI_File file;
    MPI_Info info = info_of((const char *[]){"romio_cb_read", "enable", NULL});
    MPI_File_open(WORLD, NAME, MPI_MODE_RDONLY, info, &file);
    CHECK_EQUAL(MPI_File_set_view(file, 0, MPI_INT, tile, "native", MPI_INFO_NULL), MPI_SUCCESS);
    for (int is_collective = 0; is_collective < 2; is_collective++) {
        int back[20];
        MPI_Status status;
        (is_collective ? MPI_File_read_at_all : MPI_File_read_at)(file, 0, back, 20, MPI_INT,
                                                                  &status);
        CHECK_EQUAL(elements_in(&status, MPI_INT), sizeof want / sizeof *want);
        CHECK(memcmp(back, want, sizeof want) == 0);
    }
    MPI_File_close(&file);
    MPI_Info_free(&info);
    MPI_Type_free(&twice);
    MPI_Type_free(&tile);
    scratch_delete();
}

JOB_TEST(external32_has_its_own_sizes)
{
    struct pair {
        long number;
        char letter;
    } pairs[2] = {{-2, 'x'}, {0x01020304, 'y'}}, back[2];
    MPI_Datatype type, etype, filetype;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, sizeof(long)},
                           (MPI_Datatype[]){MPI_LONG, MPI_CHAR}, &type);
    MPI_Type_commit(&type);
    MPI_File file = scratch_open(WORLD, MPI_MODE_RDWR, NULL);
    MPI_File_set_view(file, 1, MPI_BYTE, MPI_BYTE, "EXTERNAL32", MPI_INFO_NULL);
    MPI_Status status;
    MPI_File_write_at_all(file, 0, pairs, 2, type, &status);
    CHECK_EQUAL(elements_in(&status, type), 4);
    scratch_check("\0\377\377\377\376x\1\2\3\4y", 11);
    MPI_File_set_size(file, 10);
    MPI_File_read_at(file, 0, back, 2, type, &status);
    CHECK_EQUAL(elements_in(&status, type), 3);
    CHECK(back[0].number == -2 && back[0].letter == 'x' && back[1].number == 0x01020304);

    MPI_Aint extent;
    MPI_Offset displacement;
    char datarep[MPI_MAX_DATAREP_STRING];
    MPI_File_get_type_extent(file, MPI_LONG, &extent);
    MPI_File_get_view(file, &displacement, &etype, &filetype, datarep);
    CHECK(extent == 4 && displacement == 1 && etype == MPI_BYTE && !strcmp(datarep, "external32"));
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_File_write_at(file, 0, &(long){1L << 40}, 1, MPI_LONG, &status),
                MPI_ERR_CONVERSION, "");
    MPI_Type_free(&type);
    MPI_File_close(&file);
}

JOB_TEST(a_file_tells_its_mode_group_and_hints)
{
    mode_t mask = umask(0);
    MPI_File file =
        scratch_open(WORLD, MPI_MODE_RDWR,
                     (const char *[]){"cb_buffer_size", rank ? "8M" : " 2 mib", "cb_nodes", "-1",
                                      "file_perm", "0640", "romio_ds_read", "Disable", NULL});
    umask(mask);
    struct stat about;
    CHECK(stat(NAME, &about) == 0 && (about.st_mode & ACCESSPERMS) == 0640);
    check_hint(file, "cb_buffer_size", "2097152");
    check_hint(file, "romio_ds_read", "disable");
    check_hint(file, "filename", NAME);
    MPI_Info info =
        info_of((const char *[]){"collective_buffering", "false", "cb_nodes", "1", NULL});
    MPI_File_set_info(file, info);
    MPI_Info_free(&info);
    check_hint(file, "romio_cb_write", "disable");
    check_hint(file, "cb_nodes", "1");
    check_hint(file, "cb_buffer_size", "2097152");

    int mode, members;
    MPI_Group group;
    MPI_File_get_amode(MPI_File_fromint(MPI_File_toint(file)), &mode);
    CHECK_EQUAL(mode, MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE);
    MPI_File_get_group(file, &group);
    MPI_Group_size(group, &members);
    CHECK_EQUAL(members, size);
    MPI_Group_free(&group);

    /* Closing deletes the file that was opened, wherever the program has gone since. */
    char *folder = getcwd(NULL, 0);
    CHECK(folder && chdir("/") == 0);
    MPI_File_close(&file);
    CHECK(chdir(folder) == 0 && access(NAME, F_OK) != 0);
    free(folder);
}
