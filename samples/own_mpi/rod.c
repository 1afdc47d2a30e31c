/* Heat in a rod, in a program that exchanges its own halos. pragmacc gives each rank threads, or a GPU.
 *
 *   PRAGMACC_CC=mpicc pragmacc -O2 rod.c -o rod && mpirun -np 2 ./rod
 */
#include <mpi.h>
#include <stdio.h>

enum { CELLS = 50000, STEPS = 40 }; /* on each rank */

static double buffers[2][CELLS + 2];

static void exchange(double *heat, int rank, int ranks) {
  int left = rank > 0 ? rank - 1 : MPI_PROC_NULL, right = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
  MPI_Sendrecv(&heat[1], 1, MPI_DOUBLE, left, 0, &heat[CELLS + 1], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  MPI_Sendrecv(&heat[CELLS], 1, MPI_DOUBLE, right, 0, &heat[0], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

static void diffuse(const double *heat, double *next) {
#pragma amt stencil
  for (int i = 1; i <= CELLS; i++) next[i] = heat[i] + 0.3 * (heat[i - 1] - 2 * heat[i] + heat[i + 1]);
}

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int i = 1; i <= CELLS; i++) buffers[0][i] = rank + i % 7;
  for (int step = 0; step < STEPS; step++) {
    exchange(buffers[step % 2], rank, ranks);
    diffuse(buffers[step % 2], buffers[1 - step % 2]);
  }
  if (rank == 0) printf("heat at the end of the first part: %.17g\n", buffers[STEPS % 2][CELLS]);
  MPI_Finalize();
  return 0;
}
