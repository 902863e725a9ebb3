#pragma once

#include <twill/core/types.hpp>
#include <twill/perf/case.hpp>

// The study's main cases with Twill alone, in double, for a caller that changes the machine's description. Every
// function is collective.
namespace twill::perf {

struct Trial {
  /// With no contenders.
  Problem problem;
  /// It plans by the description that is in force.
  std::function<Contender()> contender;
};

Trial multiply_trial(const Communicator& ranks, Index n);
Trial eigen_trial(const Communicator& ranks, Index n);
/// On about n² entries, with the factors of Tadonki's paper from n = 12,000 on.
Trial kronecker_trial(const Communicator& ranks, Index n);
Trial jacobi_trial(const Communicator& ranks, Index n);
Trial fused_trial(const Communicator& ranks, Index n);
Trial hierarchical_build_trial(const Communicator& ranks, Index n);
Trial hierarchical_product_trial(const Communicator& ranks, Index n);
Trial nested_build_trial(const Communicator& ranks, Index n);
Trial nested_product_trial(const Communicator& ranks, Index n);

}  // namespace twill::perf
