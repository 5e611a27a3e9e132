/* Nonblocking reads and writes, independent and collective, of two files: one in which each rank
 * has a stretch, and one in which the ranks' short blocks alternate.
 *
 * A rank's view has a slot for each step of a round, so pending accesses never overlap. */
#include "stream/soak/soak.h"
#include "support/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SLOT_BYTES = 1 << 17, VIEW_BYTES = MOST_STEPS * SLOT_BYTES, FILES = 2 };
static const int BLOCK_BYTES[FILES] = {VIEW_BYTES, 512};

static struct file {
    MPI_File handle;
    unsigned char copy[VIEW_BYTES];
} files[FILES];

static void open_file(struct file *file, int block_bytes)
{
    char path[] = P_tmpdir "/sluice-soak-XXXXXX";
    if (rank == 0)
        CHECK(close(mkstemp(path)) == 0);
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, WORLD);
    MPI_File_open(WORLD, path, MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                  &file->handle);
    MPI_File_set_size(file->handle, (MPI_Offset)size * VIEW_BYTES);
    MPI_Datatype block, tile;
    MPI_Type_contiguous(block_bytes, MPI_BYTE, &block);
    MPI_Type_create_resized(block, 0, (MPI_Aint)size * block_bytes, &tile);
    MPI_Type_commit(&tile);
    MPI_File_set_view(file->handle, (MPI_Offset)rank * block_bytes, MPI_BYTE, tile, "native",
                      MPI_INFO_NULL);
    MPI_Type_free(&block);
    MPI_Type_free(&tile);
}

void open_files(void)
{
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    for (int i = 0; i < FILES; i++)
        open_file(&files[i], BLOCK_BYTES[i]);
}

void close_files(void)
{
    for (struct file *file = files; file < files + FILES; file++) {
        struct buffer whole = contiguous_buffer(VIEW_BYTES, "the whole view of a file");
        buffer_expect(&whole, file->copy);
        MPI_File_read_at(file->handle, 0, whole.memory, VIEW_BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
        buffer_check_and_free(&whole);
        MPI_File_close(&file->handle);
    }
}

void begin_file_access(int step)
{
    struct file *file = &files[random_below(&common, FILES)];
    bool is_collective = random_below(&common, 2), is_write = random_below(&common, 2);
    int bytes = draw_length(&own, SLOT_BYTES);
    int offset = step * SLOT_BYTES + random_below(&own, SLOT_BYTES - bytes + 1);
    struct buffer it = random_buffer(bytes, is_write ? "a write" : "a read");
    MPI_Request request;
    if (is_write) {
        memcpy(file->copy + offset, noise(random_next(&own)), (size_t)bytes);
        buffer_fill(&it, file->copy + offset);
        (is_collective ? MPI_File_iwrite_at_all : MPI_File_iwrite_at)(
            file->handle, offset, it.memory, it.count, it.type, &request);
    } else {
        buffer_expect(&it, file->copy + offset);
        (is_collective ? MPI_File_iread_at_all : MPI_File_iread_at)(file->handle, offset, it.memory,
                                                                    it.count, it.type, &request);
    }
    leave_pending(request, it);
}
