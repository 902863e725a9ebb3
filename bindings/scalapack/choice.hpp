#pragma once

#include <twill/bindings/scalapack/blacs.hpp>
#include <twill/core/types.hpp>

namespace twill::detail::scalapack {

/// The eigenproblems come last.
enum class Task {
  gemm,
  symm,
  syrk,
  trmm,
  trsm,
  potrf,
  potrs,
  potri,
  trtri,
  sygst,
  syngst,
  syev,
  syevd,
  syevr,
  syevx,
  sygvx
};

/// What decides a call's time. It must be the same on every rank.
struct Work {
  Task task;
  /// Of the result, and the sum's length. An eigenproblem's columns are the vectors that it is known to want.
  Index rows;
  Index columns;
  Index depth;
  /// Of a triangular matrix: it is not transposed either.
  bool is_plain_on_left = false;
};

/// Whether Twill is expected to be faster than ScaLAPACK, for a result in blocks of that size.
bool is_worth_taking(const Work& work, Index block, const GridPlace& place);

}  // namespace twill::detail::scalapack
