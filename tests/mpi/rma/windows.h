/* Running a test on a window of each kind. */
#ifndef TESTS_MPI_RMA_WINDOWS_H
#define TESTS_MPI_RMA_WINDOWS_H
#include "support/job.h"

#include <stdbool.h>

enum window_kind { OVER_MALLOC, OVER_ALLOC_MEM, ALLOCATED, SHARED, DYNAMIC, WINDOW_KINDS };

/* Over the world, zeroed, with a unit of one byte. */
struct window {
    enum window_kind kind;
    MPI_Win win;
    void *base;
    MPI_Aint bytes;
    MPI_Aint *starts; /* The displacement of each rank's first byte. */
    int left, right;  /* This rank's neighbours in a ring. */
};

/* A shared window is left out where the job has several hosts. */
void on_each_kind(MPI_Aint bytes, void (*test)(const struct window *window));

bool job_has_one_host(void);

/* The group of one rank of the world. */
MPI_Group group_of(int member);

#endif
