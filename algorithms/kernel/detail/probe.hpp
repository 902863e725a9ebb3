#pragma once

#include <twill/algorithms/kernel/detail/preconditioners/pivoted_cholesky.hpp>

// Forecasts for a whole system, from runs on a sample of its points. All are collective, and alike on every rank.
namespace twill::detail::kernel {

/// How K's remainder falls under pivoted Cholesky.
struct Decay {
  /// The sample's factor met the goal, at this rank.
  bool is_complete;
  Index rank;
  /// The mean remaining diagonal there, and the power of the rank at which it falls.
  double remaining;
  double power;

  double at(double other_rank) const;
};

/// `enough` is the whole system's goal for the remaining trace. `most_rank` bounds the probe's own cost.
template <class T>
Decay probe_decay(const KernelSystem<T>& system, double enough, Index most_rank);

/// The iterations of CG with a factor of this rank.
template <class T>
double iterations_with_factor(const KernelSystem<T>& system, const Decay& decay, Index rank, double tolerance);

/// The same with a sparse inverse factor. It solves two samples, and extends the growth between them.
template <class T>
double iterations_with_neighbours(const KernelSystem<T>& system, int neighbours, double tolerance);

}  // namespace twill::detail::kernel
