#pragma once

#include <twill/perf/cases/kernel_contenders.hpp>

namespace twill::perf {

template <class T>
KernelMatrixOptions compressed_for_study(KernelMethod method = KernelMethod::hierarchical) {
  KernelMatrixOptions options{method};
  options.hierarchical.tolerance = sizeof(T) == 8 ? 1e-8 : 1e-4;
  return options;
}

/// Its rate counts the flops of the fused product.
template <class T>
Problem compressed_product(const KernelInput<T>& input, double tolerance) {
  Problem problem;
  problem.flops = input.fused_flops();
  problem.memory_bytes = static_cast<double>(input.size() * (input.points().columns() + 2)) * sizeof(T);
  problem.tolerance = tolerance;
  problem.prints_details = true;
  problem.is_slow = input.size() > 20000;
  problem.has_nominal_flops = true;
  return problem;
}

template <class T>
std::vector<Detail> details_of_blocks(const Compression& compression) {
  return {{"megabytes", static_cast<double>(compression.stored_entries) * sizeof(T) / 1e6},
          {"mean_rank", compression.mean_rank},
          {"share", compression.share},
          {"order_seconds", compression.seconds.order},
          {"tree_seconds", compression.seconds.trees},
          {"block_seconds", compression.seconds.blocks}};
}

template <class T>
Contender product_with_blocks(const KernelInput<T>& input, const KernelMatrixOptions& options) {
  const KernelMatrix<T> matrix = input.matrix(options);
  Contender contender = kernel_product("twill", input, matrix);
  contender.details = [=] { return details_of_blocks<T>(matrix.compression()); };
  return contender;
}

/// From the points to the first product.
template <class T>
Contender build_of_blocks(const KernelInput<T>& input, const KernelMatrixOptions& options) {
  const auto last = std::make_shared<Contender>();
  const auto run = [=] {
    *last = {};
    const Vector<T> x = input.random_vector();
    const Vector<T> y(input.rows());
    std::optional<KernelMatrix<T>> matrix;
    const double seconds =
        time_together(input.communicator(), [&] { matrix.emplace(input.matrix(options)).apply(1, x, 0, y); });
    last->check = [=] { return input.sampled_error(x, y); };
    last->details = [=] { return details_of_blocks<T>(matrix->compression()); };
    return seconds;
  };
  Contender contender = checked_after_run("twill", name(options.method), run, [=] { return last->check(); });
  contender.details = [=] { return last->details(); };
  return contender;
}

}  // namespace twill::perf
