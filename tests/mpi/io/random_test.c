/* Random views, data, hints and calls, against a model. MPI_Pack tells the model which ints of the
 * file a view holds. Each int's value depends on its place alone, so ranks may overlap. */
#include "mpi/io/scratch.h"
#include "support/random.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { TRIALS = 80, SLOTS = 6000, UNTOUCHED = -7, WIDE_BYTES = 5, MOST_DISPLACEMENT = 9 };
enum form { INDEPENDENT, COLLECTIVE, NONBLOCKING, NONBLOCKING_COLLECTIVE, SPLIT, FORMS };

struct trial {
    const char *datarep;
    int slot_bytes, displacement, file_slots;
    enum form form;
    MPI_Datatype filetype;
    int offset, count, spacing; /* In memory, the ints lie `spacing` apart. */
    int slots[SLOTS];           /* Of the data's ints. */
};

static int value_of(int slot, int era)
{
    return slot * 40503 + era * 977;
}

/* "wide" is external32 after a byte of padding, so that its ints straddle every boundary. */
static void encode(unsigned char *place, int value, const char *datarep)
{
    if (strcmp(datarep, "native") == 0) {
        memcpy(place, &value, sizeof value);
        return;
    }
    if (strcmp(datarep, "wide") == 0)
        *place++ = '#';
    for (int i = 0; i < 4; i++)
        place[i] = (unsigned char)((unsigned)value >> (24 - 8 * i));
}

static int *int_at(void *buffer, MPI_Datatype type, MPI_Offset position)
{
    MPI_Aint lb, extent;
    MPI_Type_get_extent(type, &lb, &extent);
    return (int *)((char *)buffer + position * extent);
}

static int write_wide(void *buffer, MPI_Datatype type, int count, void *file_form,
                      MPI_Offset position, void *state)
{
    for (ptrdiff_t i = 0; i < count; i++)
        encode((unsigned char *)file_form + i * WIDE_BYTES, *int_at(buffer, type, position + i),
               state);
    return MPI_SUCCESS;
}

static int read_wide(void *buffer, MPI_Datatype type, int count, void *file_form,
                     MPI_Offset position, void *state)
{
    (void)state;
    const unsigned char *place = file_form;
    for (int i = 0; i < count; i++, place += WIDE_BYTES) {
        CHECK_EQUAL(place[0], '#');
        *int_at(buffer, type, position + i) =
            (int)((unsigned)place[1] << 24 | (unsigned)(place[2] << 16 | place[3] << 8 | place[4]));
    }
    return MPI_SUCCESS;
}

static int size_wide(MPI_Datatype type, MPI_Aint *extent, void *state)
{
    (void)state;
    CHECK(type == MPI_INT);
    *extent = WIDE_BYTES;
    return MPI_SUCCESS;
}

static MPI_Datatype random_type(uint64_t *seed, int depth)
{
    MPI_Datatype old = MPI_INT, type;
    if (depth > 0)
        old = random_type(seed, depth - 1);
    int most = depth == 0 ? 12 : 4, count = 1 + random_below(seed, most);
    int length = 1 + random_below(seed, 3), gap = random_below(seed, 3), whole = length + gap;
    int lengths[12], places[12];
    for (int i = 0, next = 0; i < count; i++) {
        lengths[i] = random_below(seed, 3) + (i == 0);
        places[i] = next + random_below(seed, 2);
        next = places[i] + lengths[i];
    }
    switch (random_below(seed, 3)) {
    case 0:
        MPI_Type_vector(count, length, whole, old, &type);
        break;
    case 1:
        MPI_Type_indexed(count, lengths, places, old, &type);
        break;
    default:
        MPI_Type_indexed(1, &length, &gap, old, &type);
    }
    if (depth > 0)
        MPI_Type_free(&old);
    return type;
}

/* Chooses this rank's view and its part of it, all within the first SLOTS ints. */
static void choose_access(struct trial *trial, uint64_t *seed)
{
    static int numbers[SLOTS], packed[SLOTS];
    for (int i = 0; i < SLOTS; i++)
        numbers[i] = i;
    int tiles = 0, position = 0;
    while (true) {
        trial->filetype = random_type(seed, random_below(seed, 3));
        MPI_Aint lb, extent;
        MPI_Type_get_extent(trial->filetype, &lb, &extent);
        tiles = (int)(((MPI_Aint)sizeof numbers - lb) / extent);
        if (tiles > 0)
            break;
        MPI_Type_free(&trial->filetype);
    }
    MPI_Type_commit(&trial->filetype);
    MPI_Pack(numbers, tiles, trial->filetype, packed, sizeof packed, &position, WORLD);
    int all = position / (int)sizeof(int);
    trial->offset = random_below(seed, all / 2 + 1);
    trial->count = random_below(seed, 8) ? random_below(seed, all - trial->offset + 1) : 0;
    trial->spacing = 1 + random_below(seed, 2);
    memcpy(trial->slots, packed + trial->offset, (size_t)trial->count * sizeof(int));
}

static MPI_File open_with_random_hints(const struct trial *trial, uint64_t *seed)
{
    static const char *const choices[] = {"automatic", "enable", "enable", "disable"};
    static const char *const sizes[] = {"203", "1000", "4096", "1 MiB"};
    static const char *const counts[] = {"1", "2", "3", "99"};
    static const struct {
        const char *key, *const *values;
    } hints[] = {{"romio_cb_read", choices},    {"romio_cb_write", choices},
                 {"romio_ds_read", choices},    {"romio_ds_write", choices},
                 {"cb_buffer_size", sizes},     {"ind_rd_buffer_size", sizes},
                 {"ind_wr_buffer_size", sizes}, {"cb_nodes", counts}};
    MPI_Info info = info_of(NULL);
    for (size_t i = 0; i < sizeof hints / sizeof *hints; i++)
        MPI_Info_set(info, hints[i].key, hints[i].values[random_below(seed, 4)]);
    MPI_File file;
    CHECK_EQUAL(MPI_File_open(WORLD, NAME, MPI_MODE_RDWR, info, &file), MPI_SUCCESS);
    MPI_Info_free(&info);
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    MPI_File_set_atomicity(file, random_below(seed, 8) == 0);
    MPI_File_set_view(file, trial->displacement, MPI_INT, trial->filetype, trial->datarep,
                      MPI_INFO_NULL);
    return file;
}

/* Returns the count of ints that were moved. */
static int move(MPI_File file, const struct trial *trial, bool writes, int *data)
{
    MPI_Datatype type;
    MPI_Type_create_resized(MPI_INT, 0, trial->spacing * (MPI_Aint)sizeof(int), &type);
    MPI_Type_commit(&type);
    MPI_Status status;
    MPI_Request request;
#define ACCESS file, trial->offset, data, trial->count, type
    if (trial->form == INDEPENDENT) {
        writes ? MPI_File_write_at(ACCESS, &status) : MPI_File_read_at(ACCESS, &status);
    } else if (trial->form == COLLECTIVE) {
        writes ? MPI_File_write_at_all(ACCESS, &status) : MPI_File_read_at_all(ACCESS, &status);
    } else if (trial->form == SPLIT) {
        writes ? MPI_File_write_at_all_begin(ACCESS) : MPI_File_read_at_all_begin(ACCESS);
        writes ? MPI_File_write_at_all_end(file, data, &status)
               : MPI_File_read_at_all_end(file, data, &status);
    } else {
        if (trial->form == NONBLOCKING)
            writes ? MPI_File_iwrite_at(ACCESS, &request) : MPI_File_iread_at(ACCESS, &request);
        else
            writes ? MPI_File_iwrite_at_all(ACCESS, &request)
                   : MPI_File_iread_at_all(ACCESS, &request);
        MPI_Wait(&request, &status);
    }
    MPI_Type_free(&type);
    return elements_in(&status, MPI_INT);
}

static void check_read(MPI_File file, const struct trial *trial)
{
    static int data[2 * SLOTS];
    for (int i = 0; i < 2 * SLOTS; i++)
        data[i] = UNTOUCHED;
    int present = 0;
    while (present < trial->count && trial->slots[present] < trial->file_slots)
        present++;
    CHECK_EQUAL(move(file, trial, false, data), present);
    for (int i = 0; i < 2 * SLOTS; i++) {
        bool is_read = i % trial->spacing == 0 && i / trial->spacing < present;
        CHECK_EQUAL(data[i], is_read ? value_of(trial->slots[i / trial->spacing], 0) : UNTOUCHED);
    }
}

static void check_write(MPI_File file, const struct trial *trial, unsigned char *image)
{
    static int data[2 * SLOTS];
    bool is_written[SLOTS] = {false};
    for (int i = 0; i < trial->count; i++) {
        data[(ptrdiff_t)i * trial->spacing] = value_of(trial->slots[i], 1);
        is_written[trial->slots[i]] = true;
    }
    MPI_Barrier(WORLD);
    CHECK_EQUAL(move(file, trial, true, data), trial->count);

    MPI_Allreduce(MPI_IN_PLACE, is_written, SLOTS, MPI_C_BOOL, MPI_LOR, WORLD);
    int slots = trial->file_slots;
    for (int slot = 0; slot < SLOTS; slot++) {
        if (!is_written[slot])
            continue;
        encode(image + trial->displacement + (ptrdiff_t)slot * trial->slot_bytes, value_of(slot, 1),
               trial->datarep);
        slots = slot >= slots ? slot + 1 : slots;
    }
    scratch_check(image, (size_t)trial->displacement + (size_t)slots * (size_t)trial->slot_bytes);
}

JOB_TEST(random_accesses_agree_with_the_model)
{
    static const char *const datareps[] = {"native", "native", "external32", "wide"};
    static struct trial trial;
    static unsigned char image[MOST_DISPLACEMENT + SLOTS * WIDE_BYTES];
    MPI_Register_datarep("wide", read_wide, write_wide, size_wide, "wide");
    uint64_t common = 1, own = 1000 + (uint64_t)rank;
    for (int number = 0; number < TRIALS; number++) {
        trial.datarep = datareps[random_below(&common, 4)];
        trial.slot_bytes = strcmp(trial.datarep, "wide") == 0 ? WIDE_BYTES : (int)sizeof(int);
        trial.displacement = random_below(&common, MOST_DISPLACEMENT);
        trial.file_slots = random_below(&common, 2) ? SLOTS : random_below(&common, SLOTS);
        trial.form = (enum form)random_below(&common, FORMS);
        memset(image, 0, sizeof image);
        for (int slot = 0; slot < trial.file_slots; slot++)
            encode(image + trial.displacement + (ptrdiff_t)slot * trial.slot_bytes,
                   value_of(slot, 0), trial.datarep);
        scratch_make(image, (size_t)trial.displacement +
                                (size_t)trial.file_slots * (size_t)trial.slot_bytes);

        choose_access(&trial, &own);
        MPI_File file = open_with_random_hints(&trial, &common);
        MPI_Type_free(&trial.filetype);
        check_read(file, &trial);
        check_write(file, &trial, image);
        MPI_File_close(&file);
        scratch_delete();
    }
}
