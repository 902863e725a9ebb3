// For a normal prediction with the deviation s and the error e = z·s, the continuous ranked probability score is
// e·(2Φ(z) − 1) + s·(2φ(z) − 1/√π) (Gneiting and Raftery, 2007). At s = 0 it is |e|.
#include <array>
#include <twill/algorithms/data/detail/vector_checks.hpp>
#include <twill/algorithms/regression/scores.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill {
namespace detail::regression {
namespace {

enum class ScoreTerm { count, size, square, crps, interval, covered };

template <class T>
struct SumScoreTerms {
  const T* predictions;
  const T* observations;
  const T* deviations;
  ScoreTerm term;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, double& sum) const {
    if (observations[i] * 0 == 0) sum += of(std::abs(double{observations[i]} - predictions[i]), i);
  }

  KOKKOS_INLINE_FUNCTION double of(double error, Index i) const {
    if (term == ScoreTerm::count) return 1;
    if (term == ScoreTerm::size) return error;
    if (term == ScoreTerm::square) return error * error;
    const double deviation = deviations[i];
    const double half_width = 1.959963984540054 * deviation;
    if (term == ScoreTerm::covered) return error <= half_width ? 1 : 0;
    if (term == ScoreTerm::interval) return 2 * half_width + (error > half_width ? 40 * (error - half_width) : 0);
    if (deviation == 0) return error;
    const double z = error / deviation;
    return error * std::erf(z * M_SQRT1_2) + deviation * M_2_SQRTPI * (M_SQRT1_2 * std::exp(-z * z / 2) - 0.5);
  }
};

}  // namespace
}  // namespace detail::regression

template <class T>
Scores scores_of(const Vector<T>& predictions, const detail::NotDeduced<Vector<const T>>& observations,
                 const detail::NotDeduced<std::optional<Vector<const T>>>& deviations) {
  using namespace detail::regression;
  const char* call = "scores_of";
  const Communicator& ranks = predictions.distribution().communicator();
  detail::agree_to_compute(ranks, call, {{"whether there are deviations", deviations.has_value()}}, [&] {
    const auto check = [&](const char* name, const Vector<const T>& vector) {
      detail::check_distribution(call, name, vector.distribution(), "predictions", predictions.distribution());
      detail::check_columns(call, name, vector.columns(), "one target", 1);
    };
    check("predictions", predictions);
    check("observations", observations);
    if (deviations) check("deviations", *deviations);
  });
  std::array<double, 6> sums{};
  const int terms = deviations ? 6 : 3;
  for (int term = 0; term < terms; ++term) {
    Kokkos::parallel_reduce("twill::regression::scores", detail::indices_below(detail::row_count(predictions.local())),
                            SumScoreTerms<std::remove_const_t<T>>{
                                predictions.local().data(), observations.local().data(),
                                deviations ? deviations->local().data() : nullptr, static_cast<ScoreTerm>(term)},
                            sums[term]);
  }
  detail::sum_over_ranks(ranks, sums.data(), terms, detail::Place::host);
  const auto mean = [&](ScoreTerm term) { return sums[static_cast<int>(term)] / sums[0]; };
  Scores scores{static_cast<Index>(sums[0]), mean(ScoreTerm::size), std::sqrt(mean(ScoreTerm::square))};
  if (!deviations) return scores;
  scores.crps = mean(ScoreTerm::crps);
  scores.interval_score = mean(ScoreTerm::interval);
  scores.coverage = mean(ScoreTerm::covered);
  return scores;
}

#define TWILL_INSTANTIATE(T)                                                                                     \
  template Scores scores_of<T>(const Vector<T>&, const Vector<const T>&, const std::optional<Vector<const T>>&); \
  template Scores scores_of<const T>(const Vector<const T>&, const Vector<const T>&,                             \
                                     const std::optional<Vector<const T>>&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill
