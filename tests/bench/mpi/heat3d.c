/* The heat3d kernel as one would write it for MPI: slabs of planes, and a blocking exchange each step. The
 * time includes scattering and gathering, as that of the annotated kernel does. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define IDX(i, j, k) ((k) * (size_t)ny * nx + (size_t)(j) * nx + (i))

static void sweep(int nx, int ny, int planes, const double *restrict u, double *restrict v) {
  for (int k = 1; k <= planes; k++)
    for (int j = 1; j < ny - 1; j++)
      for (int i = 1; i < nx - 1; i++)
        v[IDX(i, j, k)] = 0.4 * u[IDX(i, j, k)] + 0.1 * (u[IDX(i - 1, j, k)] + u[IDX(i + 1, j, k)] + u[IDX(i, j - 1, k)] +
                                                       u[IDX(i, j + 1, k)] + u[IDX(i, j, k - 1)] + u[IDX(i, j, k + 1)]);
}

static void exchange(double *u, size_t plane, int planes, int rank, int ranks) {
  int below = rank > 0 ? rank - 1 : MPI_PROC_NULL, above = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
  MPI_Sendrecv(u + plane, plane, MPI_DOUBLE, below, 0, u + (planes + 1) * plane, plane, MPI_DOUBLE, above, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(u + planes * plane, plane, MPI_DOUBLE, above, 0, u, plane, MPI_DOUBLE, below, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

/* Rank 0 works in the whole arrays. */
static void distribute(double *u, size_t plane, int nz, int rank, int ranks, int gathers) {
  for (int other = 1; other < ranks; other++) {
    int first = (nz - 2) * other / ranks, planes = (nz - 2) * (other + 1) / ranks - first;
    double *start = u + ((rank ? 0 : first) + gathers) * plane;
    int count = (planes + (gathers ? 0 : 2)) * plane;
    if (rank == (gathers ? other : 0)) MPI_Send(start, count, MPI_DOUBLE, gathers ? 0 : other, 1, MPI_COMM_WORLD);
    if (rank == (gathers ? 0 : other))
      MPI_Recv(start, count, MPI_DOUBLE, gathers ? other : 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int nx = atoi(argv[1]), ny = atoi(argv[2]), nz = atoi(argv[3]), steps = atoi(argv[4]);
  int planes = (nz - 2) * (rank + 1) / ranks - (nz - 2) * rank / ranks;
  size_t plane = (size_t)nx * ny, size = plane * (rank ? planes + 2 : nz);
  double *u = malloc(size * sizeof *u), *v = malloc(size * sizeof *v);
  unsigned long long state = 12345, hash = 14695981039346656037ULL;
  for (size_t p = 0; p < size && rank == 0; p++) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    u[p] = v[p] = 1.0 + (double)(long long)(state >> 11) / 9007199254740992.0;
  }
  MPI_Barrier(MPI_COMM_WORLD);
  double start = MPI_Wtime();
  distribute(u, plane, nz, rank, ranks, 0);
  distribute(v, plane, nz, rank, ranks, 0);
  for (int t = 0; t < steps; t++) {
    exchange(u, plane, planes, rank, ranks);
    sweep(nx, ny, planes, u, v);
    double *swapped = u;
    u = v;
    v = swapped;
  }
  distribute(u, plane, nz, rank, ranks, 1);
  if (rank == 0) {
    fprintf(stderr, "seconds %.6f\n", MPI_Wtime() - start);
    for (size_t i = 0; i < size * sizeof *u; i++) hash = (hash ^ ((unsigned char *)u)[i]) * 1099511628211ULL;
    printf("%016llx\n", hash);
  }
  MPI_Finalize();
  return 0;
}
