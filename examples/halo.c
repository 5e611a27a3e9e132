/* Solves Poisson's equation on the unit square, and checks the answer against the exact one.
 *
 *     mpicc halo.c -o halo -lm && mpiexec -n 4 ./halo
 *
 * Each rank owns a tile of the grid, framed by a halo of its neighbours' points. The method is
 * red-black over-relaxation: update the points of one colour, exchange halos, then the other. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { POINTS = 127, MAX_SWEEPS = 2000, SWEEPS_PER_CHECK = 10 }; /* Inner points along a side. */
enum { NORTH, SOUTH, WEST, EAST, SIDES };

static const double PI = 3.14159265358979323846;
static const double SPACING = 1.0 / (POINTS + 1);
static const double CONVERGED = 1e-12, TOLERANCE = 1e-9;

struct tile {
    int rows, columns;     /* Numbered from 1; the halo is 0 and one past the last. */
    int top, left;         /* Where the halo's first row and column lie in the whole grid. */
    int neighbours[SIDES]; /* MPI_PROC_NULL at the boundary, where the halo stays zero. */
    MPI_Datatype column;
    double *values;
};

/* Zero on the boundary, and a cubic in each direction, so the five-point stencil is exact. */
static double solution(double x, double y)
{
    return (x - x * x * x) * (y - y * y);
}

/* Minus its Laplacian. */
static double source(double x, double y)
{
    return 6 * x * (y - y * y) + 2 * (x - x * x * x);
}

static double *at(const struct tile *tile, int row, int column)
{
    return &tile->values[row * (tile->columns + 2) + column];
}

/* The ranks form a grid that is as nearly square as their number allows. */
static int ranks_across(int size)
{
    int across = (int)sqrt(size);
    while (size % across != 0)
        across--;
    return across;
}

static struct tile make_tile(int rank, int down, int across)
{
    int row = rank / across, column = rank % across;
    struct tile tile = {
        .top = row * POINTS / down,
        .left = column * POINTS / across,
        .neighbours = {[NORTH] = row > 0 ? rank - across : MPI_PROC_NULL,
                       [SOUTH] = row < down - 1 ? rank + across : MPI_PROC_NULL,
                       [WEST] = column > 0 ? rank - 1 : MPI_PROC_NULL,
                       [EAST] = column < across - 1 ? rank + 1 : MPI_PROC_NULL},
    };
    for (int side = 0; row >= down && side < SIDES; side++)
        tile.neighbours[side] = MPI_PROC_NULL;
    tile.rows = row < down ? (row + 1) * POINTS / down - tile.top : 0;
    tile.columns = (column + 1) * POINTS / across - tile.left;
    tile.values = calloc((size_t)(tile.rows + 2) * (tile.columns + 2), sizeof(double));
    if (!tile.values)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    MPI_Type_vector(tile.rows, 1, tile.columns + 2, MPI_DOUBLE, &tile.column);
    MPI_Type_commit(&tile.column);
    return tile;
}

/* Sends one edge towards a side, and takes the halo from the opposite side. */
static void shift(const struct tile *tile, int to, int from, const double *edge, double *halo)
{
    int count = to == NORTH || to == SOUTH ? tile->columns : 1;
    MPI_Datatype type = to == NORTH || to == SOUTH ? MPI_DOUBLE : tile->column;
    MPI_Sendrecv(edge, count, type, tile->neighbours[to], to, halo, count, type,
                 tile->neighbours[from], to, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void exchange_halos(const struct tile *tile)
{
    shift(tile, NORTH, SOUTH, at(tile, 1, 1), at(tile, tile->rows + 1, 1));
    shift(tile, SOUTH, NORTH, at(tile, tile->rows, 1), at(tile, 0, 1));
    shift(tile, WEST, EAST, at(tile, 1, 1), at(tile, 1, tile->columns + 1));
    shift(tile, EAST, WEST, at(tile, 1, tile->columns), at(tile, 1, 0));
}

/* Updates the points of one colour, and returns the largest change. */
static double relax(const struct tile *tile, int colour)
{
    double weight = 2 / (1 + sin(PI * SPACING)), largest = 0;
    for (int i = 1; i <= tile->rows; i++)
        for (int j = 1 + (tile->top + i + tile->left + colour) % 2; j <= tile->columns; j += 2) {
            double around = *at(tile, i - 1, j) + *at(tile, i + 1, j) + *at(tile, i, j - 1) +
                            *at(tile, i, j + 1);
            double load = source((tile->left + j) * SPACING, (tile->top + i) * SPACING);
            double change = weight * ((around + load * SPACING * SPACING) / 4 - *at(tile, i, j));
            *at(tile, i, j) += change;
            largest = fmax(largest, fabs(change));
        }
    return largest;
}

/* Returns the number of sweeps. */
static int solve(const struct tile *tile)
{
    for (int sweep = 1;; sweep++) {
        double change = 0;
        for (int colour = 0; colour < 2; colour++) {
            change = fmax(change, relax(tile, colour));
            exchange_halos(tile);
        }
        if (sweep % SWEEPS_PER_CHECK != 0)
            continue;
        MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        if (change < CONVERGED || sweep >= MAX_SWEEPS)
            return sweep;
    }
}

/* The root mean square over the whole grid. */
static double measure_error(const struct tile *tile)
{
    double sum = 0;
    for (int i = 1; i <= tile->rows; i++)
        for (int j = 1; j <= tile->columns; j++) {
            double exact = solution((tile->left + j) * SPACING, (tile->top + i) * SPACING);
            sum += pow(*at(tile, i, j) - exact, 2);
        }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sqrt(sum) / POINTS;
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    int across = ranks_across(size), down = size / across;
    /* Every tile needs a row, so ranks beyond that many get an empty one, with no neighbours. */
    down = down < POINTS ? down : POINTS;
    struct tile tile = make_tile(rank, down, across);
    double start = MPI_Wtime();
    int sweeps = solve(&tile);
    double seconds = MPI_Wtime() - start, error = measure_error(&tile);
    if (rank == 0)
        printf("halo: %d x %d points on %d x %d ranks, %d sweeps in %.0f ms, error %.1e: %s\n",
               POINTS, POINTS, down, across, sweeps, 1e3 * seconds, error,
               error < TOLERANCE ? "correct" : "WRONG");

    MPI_Type_free(&tile.column);
    free(tile.values);
    MPI_Finalize();
    return error < TOLERANCE ? EXIT_SUCCESS : EXIT_FAILURE;
}
