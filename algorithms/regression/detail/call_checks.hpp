#pragma once

#include <twill/algorithms/data/detail/point_set.hpp>
#include <twill/algorithms/regression/detail/model_check.hpp>
#include <twill/comm/detail/state.hpp>

// What every fit and every prediction asks of its arguments. Both are collective, and throw an Error on every rank.
namespace twill::detail::regression {

template <class T>
void agree_on_training(const char* call, const Vector<const T>& points, const Vector<const T>& values,
                       std::vector<CollectiveArgument> options, const std::function<void()>& check = {}) {
  const Communicator& ranks = points.distribution().communicator();
  options.emplace_back("the number of features", points.columns());
  options.emplace_back("the number of targets", values.columns());
  agree_to_compute(ranks, call, options, [&] {
    check_distribution(call, "values", values.distribution(), "points", points.distribution());
    if (points.rows() == 0) throw Error(text(call, ": there are no points"));
    if (check) check();
  });
  require_finite(call, "the points", ranks, points.local());
  require_finite(call, "the values", ranks, values.local());
}

template <class T>
void agree_on_prediction(const char* call, const KernelModel<T>& model, const Vector<const T>& points,
                         const std::vector<CollectiveArgument>& options, const std::function<void()>& check = {}) {
  const Communicator& ranks = model.points.distribution().communicator();
  agree_to_compute(ranks, call, options, [&] {
    check_model(call, model);
    check_columns(call, "points", points.columns(), "the model", static_cast<Index>(model.features.size()));
    if (!same_processes(points.distribution().communicator(), ranks)) {
      throw Error(text(call, ": the points and the model must lie on the same processes"));
    }
    if (check) check();
  });
  require_finite(call, "the points", ranks, points.local());
  require_latitudes(call, model.frame.sphere, points);
}

}  // namespace twill::detail::regression
