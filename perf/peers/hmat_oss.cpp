#include <twill/algorithms/data/redistribute_vector.hpp>
#include <twill/algorithms/regression/quadrature.hpp>
#include <twill/perf/peers/peers.hpp>
#include <twill/perf/peers/whole_node.hpp>
#ifdef TWILL_PEER_HMAT
#include <twill/perf/peers/hmat_matrix.hpp>
#endif

namespace twill::perf {

#ifdef TWILL_PEER_HMAT
namespace {

template <class T>
Contender hmat_with(const HmatSettings& settings, const KernelInput<T>& input, const WholeNode& node,
                    int products_per_build) {
  const Vector<T> x = input.random_vector();
  const HostMatrix<T> whole_x = gather(x);
  const HostMatrix<T> whole_y("twill::perf::y", whole_x.extent(0), 1);
  const auto matrix = std::make_shared<std::optional<HmatMatrix<T>>>();
  const auto run = [=] {
    if (products_per_build > 0) matrix->reset();
    return node.time([&] {
      if (!*matrix) matrix->emplace(input.host_points(), input.kernel().length_scales[0], settings);
      for (int product = 0; product < std::max(1, products_per_build); ++product)
        (*matrix)->multiply(whole_x.data(), whole_y.data());
    });
  };
  const auto check = [=] {
    Kokkos::deep_copy(whole_y, 0);
    run();
    const Vector<T> y(input.rows());
    scatter(whole_y, y);
    return input.sampled_error(x, y);
  };
  Contender contender{settings.uses_standard_exp ? "hmat-oss-std-exp" : "hmat-oss",
                      detail::text(settings.uses_aca_plus ? "ACA+" : "ACA", " to ", std::setprecision(2),
                                   settings.epsilon, ", eta ", settings.eta, ", ",
                                   settings.split_by_count ? "median" : "geometric", " leaves of ", settings.leaf_size),
                      run,
                      check,
                      true,
                      1,
                      node.threads()};
  contender.details = [=] { return std::vector<Detail>{{"megabytes", *matrix ? (*matrix)->bytes() / 1e6 : 0}}; };
  return contender;
}

/// Moves the settings' epsilon until the error is at least the wanted one and at most twice it, or four tries are over.
template <class T>
Contender hmat_at_error(double wanted, HmatSettings& settings, const KernelInput<T>& input, const WholeNode& node,
                        int products_per_build) {
  for (int tries = 1;; ++tries) {
    Contender contender = hmat_with(settings, input, node, products_per_build);
    const double excess = contender.check() / wanted;
    const bool has_only_dense_blocks = excess < 1e-6;
    if ((excess >= 1 && excess <= 2) || has_only_dense_blocks || tries == 4) return contender;
    settings.epsilon *= std::clamp(1.4 / excess, 0.01, 10.0);
    settings.epsilon = std::clamp<double>(settings.epsilon, std::numeric_limits<T>::epsilon(), 1e-2);
  }
}

/// One setting at a time, and on fewer points, since each trial takes several builds.
template <class T>
HmatSettings tuned_hmat(double error, const KernelInput<T>& input, const WholeNode& node, int products_per_build) {
  const Index count = std::min<Index>(input.size(), 12500);
  const KernelInput<T> fewer(halton_points<T>(input.communicator(), count, 2), input.kernel());
  HmatSettings best{error};
  double least = HUGE_VAL;
  const auto try_each = [&](auto setting, const auto& values) {
    const HmatSettings start = best;
    for (const auto value : values) {
      if (least < HUGE_VAL && start.*setting == value) continue;
      HmatSettings trial = start;
      trial.*setting = value;
      const Contender contender = hmat_at_error(error, trial, fewer, node, products_per_build);
      double seconds = contender.run();
      for (int again = 0; again < (products_per_build > 0 ? 1 : 8); ++again)
        seconds = std::min(seconds, contender.run());
      if (seconds < least && contender.check() <= 4 * error) std::tie(least, best) = std::pair(seconds, trial);
    }
  };
  try_each(&HmatSettings::uses_aca_plus, std::vector{false, true});
  try_each(&HmatSettings::eta, std::vector{1.0, 4.0, 8.0, 32.0});
  try_each(&HmatSettings::leaf_size, std::vector{32, 128, 256, 512});
  try_each(&HmatSettings::split_by_count, std::vector{false});
  return best;
}

}  // namespace

template <class T>
void add_hmat_oss(Problem& problem, const KernelInput<T>& input, double error, int products_per_build) {
  const WholeNode node(input.communicator());
  // A matrix that is too small to compress has only rounding errors.
  error = std::max(error, problem.tolerance / 1000);
  HmatSettings settings = tuned_hmat(error, input, node, products_per_build);
  problem.contenders.push_back(hmat_at_error(error, settings, input, node, products_per_build));
  if (products_per_build == 0) return;
  settings.uses_standard_exp = true;
  problem.contenders.push_back(hmat_with(settings, input, node, products_per_build));
}
#else
template <class T>
void add_hmat_oss(Problem& problem, const KernelInput<T>& /*input*/, double /*error*/, int /*products_per_build*/) {
  problem.notes.emplace_back("this build has no hmat-oss to compare with");
}
#endif

template void add_hmat_oss(Problem&, const KernelInput<float>&, double, int);
template void add_hmat_oss(Problem&, const KernelInput<double>&, double, int);

}  // namespace twill::perf
