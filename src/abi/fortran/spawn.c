#include "abi/fortran/spawn.h"

#include "abi/fortran/sentinels.h"
#include "abi/fortran/text.h"
#include "abi/mpich/bridge.h"

#include <stdlib.h>

static void *allocate_pointers(int count)
{
    return sluice_fortran_bridge.allocate((size_t)count * sizeof(void *));
}

static char *string_at(struct fortran_strings strings, int index)
{
    return fortran_text(strings.first + (size_t)index * strings.length, strings.length);
}

static bool is_blank(struct fortran_strings strings, int index)
{
    char *text = string_at(strings, index);
    bool is_empty = *text == '\0';
    free(text);
    return is_empty;
}

/* A list that ends with NULL. */
static char **list_of(struct fortran_strings strings, int first, int step, int count)
{
    char **list = allocate_pointers(count + 1);
    for (int i = 0; i < count; i++)
        list[i] = string_at(strings, first + i * step);
    list[count] = NULL;
    return list;
}

static char **arguments_in_row(struct fortran_strings table, int row, int row_count)
{
    int count = 0;
    while (!fortran_is_no_arguments(table.first) && !is_blank(table, row + count * row_count))
        count++;
    return list_of(table, row, row_count, count);
}

static void free_list(char **list)
{
    for (int i = 0; list && list[i]; i++)
        free(list[i]);
    free(list);
}

int fortran_comm_spawn(const char *command, struct fortran_strings arguments, int most,
                       MPI_Info info, int root, MPI_Comm comm, MPI_Comm *result, int *codes)
{
    int rank, error = PMPI_Comm_rank(comm, &rank);
    if (error)
        return error;
    char **list = rank == root ? arguments_in_row(arguments, 0, 1) : NULL;
    error = MPI_Comm_spawn(command, list, most, info, root, comm, result, codes);
    free_list(list);
    return error;
}

int fortran_comm_spawn_multiple(int count, struct fortran_strings commands,
                                struct fortran_strings arguments, const int *most,
                                const MPI_Info *infos, int root, MPI_Comm comm, MPI_Comm *result,
                                int *codes)
{
    int rank, error = PMPI_Comm_rank(comm, &rank);
    if (error)
        return error;
    int row_count = rank == root ? SL_MAX(count, 0) : 0;
    char **names = list_of(commands, 0, 1, row_count), ***lists = allocate_pointers(row_count + 1);
    for (int row = 0; row < row_count; row++)
        lists[row] = arguments_in_row(arguments, row, row_count);
    error = MPI_Comm_spawn_multiple(count, names, lists, most, infos, root, comm, result, codes);
    for (int row = 0; row < row_count; row++)
        free_list(lists[row]);
    free(lists);
    free_list(names);
    return error;
}
