/* A ScaLAPACK program that knows nothing of Twill. It ends through BLACS, after a second grid of the same number. */
#include <math.h>
#include <stddef.h>
#include <stdio.h>

void Cblacs_pinfo(int* rank, int* ranks);
void Cblacs_get(int context, int what, int* value);
void Cblacs_gridinit(int* context, const char* order, int rows, int columns);
void Cblacs_exit(int goes_on);
void blacs_gridexit_(const int* context);
void pdpotrf_(const char* triangle, const int* n, double* a, const int* row, const int* column, const int* descriptor,
              int* info, size_t triangle_length);

int main(void) {
  int rank = 0;
  int ranks = 0;
  int wrong = 0;
  Cblacs_pinfo(&rank, &ranks);
  for (int rows = 1; rows <= 2; ++rows) {
    int context = 0;
    int info = 0;
    const int one = 1;
    const int n = 2;
    Cblacs_get(-1, 0, &context);
    Cblacs_gridinit(&context, "R", rows, 2 / rows);
    const int descriptor[] = {1, context, n, n, 1, 1, 0, 0, 2 / rows};
    /* A row or a column of [4 2; 2 10], whose factor ends in 3. */
    double a[] = {rank == 0 ? 4 : 2, rank == 0 ? 2 : 10};
    pdpotrf_("L", &n, a, &one, &one, descriptor, &info, 1);
    wrong += info != 0 || (rank == 1 && fabs(a[1] - 3) > 1e-15);
    if (rows == 1) blacs_gridexit_(&context);
  }
  Cblacs_exit(0);
  return wrong;
}
