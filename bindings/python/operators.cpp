#include <twill/algorithms/kernel/kernel_solver.hpp>
#include <twill/algorithms/kronecker/kronecker.hpp>
#include <twill/bindings/python/bindings.hpp>

namespace twill::detail::python {
namespace {

/// An operator of any type, on each rank's own rows. All is for a visit.
struct AnyOperator {
  Distribution domain;
  Distribution range;
  std::function<Output(const Input& x)> apply;
  std::function<AnyOperator()> adjoint = {};
  std::function<std::pair<Output, SolveReport>(const Input& b, const KernelSolveOptions&)> solve = {};
};

using HeldOperator = Held<AnyOperator>;

template <class Object>
AnyOperator erased(const Object& object) {
  using T = typename Object::value_type;
  return {object.domain(), object.range(), [object](const Input& x) {
            const auto input = Vector<const T>::wrap(object.domain(), columns_of<T>(x));
            const Vector<T> y(object.range(), input.columns());
            object.apply(1, input, 0, y);
            return Output(y.local(), place_of_array(x));
          }};
}

template <class T>
AnyOperator erased_with_adjoint(const Kronecker<T>& product) {
  AnyOperator result = erased(product);
  result.adjoint = [product] { return erased_with_adjoint(adjoint(product)); };
  return result;
}

/// Its entries and, if it is sparse, its column count, the starts of its rows and each entry's column.
using FactorParts = std::tuple<Input, Index, std::vector<Index>, std::vector<Index>>;

template <class T>
KroneckerFactor<T> factor_from(const FactorParts& parts) {
  const auto& [entries, columns, row_starts, column_indices] = parts;
  if (row_starts.empty()) return columns_of<T>(entries);
  return KroneckerFactor<T>::sparse(static_cast<Index>(row_starts.size()) - 1, columns, row_starts, column_indices,
                                    kronecker::entries_on_host<T>(columns_of<T>(entries)));
}

HeldOperator kronecker_of(const std::vector<FactorParts>& parts, const Ranks* ranks) {
  const Visit visit;
  return with_scalar(std::get<Input>(parts.at(0)), [&](auto zero) {
    using T = decltype(zero);
    std::vector<KroneckerFactor<T>> factors;
    factors.reserve(parts.size());
    for (const FactorParts& factor : parts) factors.push_back(factor_from<T>(factor));
    return HeldOperator(erased_with_adjoint(Kronecker<T>(grid_of(ranks).communicator(), factors)));
  });
}

HeldOperator kernel_matrix_of(const Input& points, const std::optional<Input>& sources, const std::string& family,
                              const std::vector<double>& lengths, double ridge, const std::string& method,
                              std::optional<double> tolerance, const Ranks* ranks) {
  const Visit visit;
  const BuiltInKernel kernel{family_named(family), lengths};
  KernelMatrixOptions options = method_named(method);
  options.hierarchical.tolerance = tolerance;
  return with_real(points, [&](auto zero) {
    using T = decltype(zero);
    const Communicator& all = grid_of(ranks).communicator();
    const auto matrix = sources ? KernelMatrix<T>(all, columns_of<T>(points), columns_of<T>(*sources), kernel, options)
                                : KernelMatrix<T>(all, columns_of<T>(points), kernel, ridge, options);
    AnyOperator result = erased(matrix);
    result.solve = [matrix](const Input& b, const KernelSolveOptions& limits) {
      const auto given = Vector<const T>::wrap(matrix.range(), columns_of<T>(b));
      const Vector<T> w(matrix.domain(), given.columns());
      const SolveReport report = solve(matrix, given, w, limits);
      return std::pair(Output(w.local(), place_of_array(b)), report);
    };
    return HeldOperator(result);
  });
}

nb::object global_rows(const Distribution& distribution) {
  const IndexMap map = distribution.index_map();
  std::vector<Index> rows(distribution.local_size());
  for (Index i = 0; i < distribution.local_size(); ++i) rows[i] = map.to_global(i);
  return Output(rows).to_python();
}

}  // namespace

void bind_operators(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<HeldOperator>(module, "Operator")
      .def_prop_ro("shape",
                   [](const HeldOperator& a) { return std::pair(a->range.local_size(), a->domain.local_size()); })
      .def("rows", [](const HeldOperator& a) { return global_rows(a->range); })
      .def("columns", [](const HeldOperator& a) { return global_rows(a->domain); })
      .def("apply",
           [](const HeldOperator& a, const Input& x) { return visiting([&] { return a->apply(x); }).to_python(); })
      .def("adjoint", [](const HeldOperator& a) { return visiting([&] { return HeldOperator(a->adjoint()); }); })
      .def(
          "solve",
          [](const HeldOperator& a, const Input& b, std::optional<double> tolerance,
             std::optional<Index> max_iterations) {
            const auto [w, report] = visiting(
                [&] { return a->solve(b, kernel_solve_options(tolerance, max_iterations, a->range.communicator())); });
            return nb::make_tuple(w.to_python(), report_of(report));
          },
          any, any, any);
  module.def("kronecker", &kronecker_of, any, any);
  module.def("kernel_matrix", &kernel_matrix_of, any, any, any, any, any, any, any, any);
}

}  // namespace twill::detail::python
