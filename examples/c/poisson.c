/* Solves -u'' = 2 on (0, 1), with u = 0 at both ends, by conjugate gradients on the program's own stencil. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <twill.h>

enum { own_points = 100 };

struct stencil {
  twill_halo halo;
  double spacing;
  /* With a ghost at each end. Those beyond the boundary stay 0. */
  double padded[own_points + 2];
};

static int apply(const void* x, void* y, void* user_data) {
  struct stencil* stencil = user_data;
  const double* u = stencil->padded + 1;
  double* result = y;
  memcpy(stencil->padded + 1, x, own_points * sizeof(double));
  if (twill_halo_exchange(stencil->halo, stencil->padded) != TWILL_SUCCESS) return 1;
  for (int i = 0; i < own_points; ++i) {
    result[i] = (2 * u[i] - u[i - 1] - u[i + 1]) / (stencil->spacing * stencil->spacing);
  }
  return 0;
}

static void check(int status) {
  if (status == TWILL_SUCCESS) return;
  fprintf(stderr, "%s\n", twill_error_message());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  twill_context context = NULL;
  check(twill_context_create(MPI_COMM_WORLD, &context));

  const int64_t count = own_points;
  const int64_t points = count * ranks;
  const int64_t first = count * rank;
  const int64_t width = 1;
  struct stencil stencil = {NULL, 1.0 / (double)(points + 1), {0}};
  check(twill_halo_create(context, TWILL_DOUBLE, TWILL_HOST, 'C', 1, &points, &first, &count, &width, NULL, 0, 1,
                          &stencil.halo));

  double f[own_points];
  double u[own_points] = {0};
  int64_t iterations = 0;
  for (int i = 0; i < own_points; ++i) f[i] = 2;
  check(twill_cg(context, TWILL_DOUBLE, TWILL_HOST, count, apply, NULL, NULL, &stencil, f, u, 1e-9, 0, &iterations,
                 NULL));

  /* The solution is x (1 - x). */
  double error = 0;
  for (int i = 0; i < own_points; ++i) {
    const double x = (double)(first + i + 1) * stencil.spacing;
    error = fmax(error, fabs(u[i] - x * (1 - x)));
  }
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0) printf("%d iterations, error %.9f\n", (int)iterations, error);

  twill_halo_destroy(stencil.halo);
  twill_context_destroy(context);
  MPI_Finalize();
  return 0;
}
