#pragma once

#include <twill/core/types.hpp>

// What Twill takes from LAPACK, on the host.
namespace twill::detail {

/// dstemr: the eigenvectors [first, first + count) of a tridiagonal matrix, as contiguous columns of length n.
/// `beside` holds the n - 1 entries beside the diagonal. Returns false if LAPACK gives up.
bool lapack_mrrr(Index n, const double* diagonal, const double* beside, Index first, Index count, double* vectors);

}  // namespace twill::detail
