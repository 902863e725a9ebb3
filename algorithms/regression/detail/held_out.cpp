// The likelihood judges a kernel by how it predicts close neighbours, and may favour a smooth one that overshoots in
// gaps. Nobody knows the gaps that a model will be asked to fill. So runs of the curve, which are compact blocks of
// points, are held out in sizes of 1, 4, 16, and so on. The result is the geometric mean of their root mean square
// errors, in which every size counts alike.
#include <twill/algorithms/regression/detail/held_out.hpp>
#include <twill/algorithms/regression/detail/kriging.hpp>
#include <twill/core/detail/machine_description.hpp>

namespace twill::detail::regression {

double held_out_error(const Sample& sample, const Covariance& covariance) {
  constexpr int neighbours = 48;
  // Fewer blocks than this would leave the choice to chance.
  constexpr Index fewest_blocks = 32;
  const Points<double> rows = sample.table.everywhere().all();
  const Kriging kriging(covariance.family, covariance.ridge, in_length_scales(sample.points_of(rows), covariance),
                        rows.count, neighbours);
  const std::vector<Index> all = spread_sample(rows.count, lowered_for_tests(8192, 128));
  const EvenRows share(sample.communicator(), static_cast<Index>(all.size()));
  const auto first = all.begin() + share.first();
  const auto places = uploaded("twill::regression::held_out", std::vector<Index>(first, first + share.count()));

  double logs = 0;
  int count = 0;
  for (Index block = 1; block == 1 || block * fewest_blocks <= rows.count; block *= 4) {
    const LocalMatrix<const double> errors = kriging(places, sample.columns_of(rows, sample.terms), block).errors;
    const SmallMatrix squares = cross_products(sample.communicator(), errors, errors);
    for (Index j = 0; j < squares.rows; ++j, ++count)
      logs += std::log(std::max(squares(j, j) / static_cast<double>(all.size()), 1e-30));
  }
  return std::exp(logs / count / 2);
}

}  // namespace twill::detail::regression
