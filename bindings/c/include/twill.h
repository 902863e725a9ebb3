/* Twill's C interface. docs/c-and-fortran.md is its manual.
 *
 * Arrays are the caller's, and column-major. Indices count from 0. A call is collective unless it says otherwise, and
 * returns the same status and message on every rank. The program starts and ends MPI; Twill ends with it. */
#ifndef TWILL_H
#define TWILL_H

#include <mpi.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using, modernize-redundant-void-arg): this is C. */

/* What a call returns. */
enum {
  TWILL_SUCCESS = 0,
  /* A bad argument or input, or a size that does not fit in memory. */
  TWILL_BAD_INPUT = 1,
  /* The request was sound, but the system failed it. */
  TWILL_SYSTEM_ERROR = 2,
  /* Cholesky's factorization met a matrix that is not positive definite. */
  TWILL_NOT_DEFINITE = 3,
  TWILL_NOT_CONVERGED = 4,
  /* A callback returned something other than 0. */
  TWILL_CANCELLED = 5
};

/* The type of the entries. A complex one is a real part and then an imaginary part. */
enum { TWILL_FLOAT = 11, TWILL_DOUBLE = 12, TWILL_COMPLEX_FLOAT = 13, TWILL_COMPLEX_DOUBLE = 14 };

/* Where arrays lie. In a build for CPUs the two are the same. Your own kernels must have finished with an array on the
 * device before a call, and Twill's have when it returns. */
enum { TWILL_HOST = 21, TWILL_DEVICE = 22 };

/* A factor of any type, such as (twill_scalar){1, 0}. */
typedef struct {
  double real;
  double imaginary;
} twill_scalar;

/* A create call sets its handle, to NULL if it fails. Destroying is local, takes NULL, and may come in any order. */
typedef struct twill_context_s* twill_context;
typedef struct twill_grid_s* twill_grid;
typedef struct twill_layout_s* twill_layout;
typedef struct twill_kronecker_s* twill_kronecker;
typedef struct twill_halo_s* twill_halo;

/* Local. Why this thread's last call failed, or "". It is valid until the next call. */
const char* twill_error_message(void);

/* Local, and before the first context. Chooses the GPU, in the place of one by the rank. */
int twill_set_device(int device);

/* Duplicates the communicator, and starts Twill if it is the first. */
int twill_context_create(MPI_Comm communicator, twill_context* context);
/* The same for a communicator of Fortran's. */
int twill_context_create_from_fortran(MPI_Fint communicator, twill_context* context);
void twill_context_destroy(twill_context context);

/* Dense matrices, dealt as in ScaLAPACK. */

/* The ranks fill the grid by rows for the order 'R', and by columns for 'C'. Two counts of 0 choose its shape. */
int twill_grid_create(twill_context context, int rows, int columns, char order, twill_grid* grid);
/* Local. Its shape, and this rank's place. Here and below, a pointer to a number that is not wanted may be NULL. */
int twill_grid_place(twill_grid grid, int* rows, int* columns, int* row, int* column);
void twill_grid_destroy(twill_grid grid);

/* Describes any number of matrices, as a descriptor does. A block of 0 is chosen, and a leading dimension of 0 is this
 * rank's row count. */
int twill_layout_create(twill_grid grid, int type, int memory, int64_t rows, int64_t columns, int64_t row_block,
                        int64_t column_block, int source_row, int source_column, int64_t leading_dimension,
                        twill_layout* layout);
/* A submatrix. Calls take it with the array of the whole. */
int twill_layout_window(twill_layout whole, int64_t first_row, int64_t first_column, int64_t rows, int64_t columns,
                        twill_layout* window);
/* Local. This rank's part. */
int twill_layout_local_size(twill_layout layout, int64_t* rows, int64_t* columns);
/* Local. The global index of a local row or column, or -1 if there is none. */
int64_t twill_layout_global_row(twill_layout layout, int64_t local_row);
int64_t twill_layout_global_column(twill_layout layout, int64_t local_column);
void twill_layout_destroy(twill_layout layout);

/* c = alpha op_a(a) op_b(b) + beta c, where an op is 'N', 'T' or 'C'. The matrices of a call have one type, and any
 * layouts on grids of the same ranks. */
int twill_gemm(char op_a, char op_b, twill_scalar alpha, const void* a, twill_layout a_layout, const void* b,
               twill_layout b_layout, twill_scalar beta, void* c, twill_layout c_layout);

/* Overwrites a triangle, 'L' or 'U', with its Cholesky factor. `failed_order` becomes the order of the first leading
 * minor that is not positive definite, or 0. */
int twill_potrf(char triangle, void* a, twill_layout layout, int64_t* failed_order);
/* Overwrites b with the solution of A x = b, from the factor. */
int twill_potrs(char triangle, const void* factor, twill_layout factor_layout, void* b, twill_layout b_layout);
/* Overwrites the factor with the same triangle of A's inverse. */
int twill_potri(char triangle, void* factor, twill_layout layout);

/* Solves A z = lambda S z for `count` pairs from `first` on, in rising order; a count of -1 takes the rest. A and S are
 * given by a triangle, lie on one grid, and are only read. Without S's layout the problem is A z = lambda z, and
 * without the vectors' layout only the values are found. `values` is real and on the host, and every rank gets all of
 * them. The vectors fill their matrix's first columns. */
int twill_eigh(char triangle, const void* a, twill_layout a_layout, const void* s, twill_layout s_layout, int64_t first,
               int64_t count, void* values, void* vectors, twill_layout vectors_layout);
/* The same for the values above `low`, up to and including `high`. There is room for `room` pairs. */
int twill_eigh_between(char triangle, const void* a, twill_layout a_layout, const void* s, twill_layout s_layout,
                       double low, double high, int64_t room, int64_t* count, void* values, void* vectors,
                       twill_layout vectors_layout);

/* Kronecker products. */

/* The product of `count` factors, which is never formed. Factor i is rows[i] x columns[i]. `entries` is on the host,
 * and holds one factor after another, the same on every rank. `memory` is that of the vectors. */
int twill_kronecker_create(twill_context context, int type, int memory, int count, const int64_t* rows,
                           const int64_t* columns, const void* entries, twill_kronecker* product);
/* Local. How many entries this rank holds of x and of y. */
int twill_kronecker_local_size(twill_kronecker product, int64_t* x_size, int64_t* y_size);
/* Local. Their global indices, in which the last factor's is the fastest. */
int twill_kronecker_indices(twill_kronecker product, int64_t* x_indices, int64_t* y_indices);
/* y = alpha A x + beta y. */
int twill_kronecker_apply(twill_kronecker product, twill_scalar alpha, const void* x, twill_scalar beta, void* y);
void twill_kronecker_destroy(twill_kronecker product);

/* Halos. */

/* A plan that fills a field's ghosts. The box has 1 to 3 axes. On axis i it has shape[i] points, of which this rank
 * owns count[i] from first[i] on, with width[i] ghosts on both sides. A field has one more axis, last, for the
 * components of a point. With the order 'C' its last axis is the fastest, and with 'F' its first. `periodic` may be
 * NULL for no axis. */
int twill_halo_create(twill_context context, int type, int memory, char order, int axes, const int64_t* shape,
                      const int64_t* first, const int64_t* count, const int64_t* width, const int* periodic,
                      int fills_corners, int components, twill_halo* halo);
int twill_halo_exchange(twill_halo halo, void* field);
/* The same in two steps. Between them, leave the ghosts alone, and write no point that fills one. Beginning waits for
 * nobody, so its errors are those of finishing. */
int twill_halo_begin(twill_halo halo, void* field);
int twill_halo_finish(twill_halo halo, void* field);
void twill_halo_destroy(twill_halo halo);

/* Conjugate gradients. A callback that returns anything but 0, on any rank, cancels the solve on all. */

/* Sets y = A x, for this rank's entries. All ranks call it together, so it may communicate and call Twill. */
typedef int (*twill_apply_callback)(const void* x, void* y, void* user_data);
/* Follows each iteration, with the estimate of the relative residual. */
typedef int (*twill_progress_callback)(int64_t iteration, double residual, void* user_data);

/* Solves A x = b for a Hermitian definite A, from the guess in x, until |b - A x| <= tolerance |b|. This rank holds
 * `local_size` entries. A tolerance of 0 is the root of the precision, and a limit of 0 is 10,000 iterations.
 * `precondition` and `progress` may be NULL. A cancelled solve leaves its last iterate in x. */
int twill_cg(twill_context context, int type, int memory, int64_t local_size, twill_apply_callback apply,
             twill_apply_callback precondition, twill_progress_callback progress, void* user_data, const void* b,
             void* x, double tolerance, int64_t max_iterations, int64_t* iterations, double* residual);

/* NOLINTEND(modernize-use-using, modernize-redundant-void-arg) */

#ifdef __cplusplus
}
#endif

#endif
