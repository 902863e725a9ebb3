#include <twill/algorithms/stencil/helmholtz_solver.hpp>
#include <twill/algorithms/stencil/multigrid_solver.hpp>
#include <twill/bindings/python/bindings.hpp>
#include <twill/comm/detail/sum.hpp>

namespace twill::detail::python {
namespace {

template <class T>
struct EntryOfWhole {
  const T* whole;

  KOKKOS_INLINE_FUNCTION T operator()(Index row, Index /*column*/) const { return whole[row]; }
};

template <class T>
struct PutIntoWhole {
  const T* own;
  IndexMap rows;
  T* whole;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { whole[rows.to_global(i)] = own[i]; }
};

/// Collective. This rank's points of an array that every rank has whole.
template <class T>
Vector<T> part_of(const Input& array, const Distribution& points) {
  const LocalMatrix<const T> whole = columns_of<T>(array);
  Vector<T> part(points);
  part.fill(EntryOfWhole<T>{whole.data()});
  return part;
}

/// A single rank reads it in place.
template <class T>
Vector<const T> read_part_of(const Input& array, const Distribution& points) {
  if (points.communicator().size() == 1) return Vector<const T>::wrap(points, columns_of<T>(array));
  return part_of<T>(array, points);
}

template <class T>
LocalMatrix<T> whole_of(const Vector<T>& part) {
  const Communicator& ranks = part.distribution().communicator();
  if (ranks.size() == 1) return part.local();
  LocalMatrix<T> whole("twill::python::whole", part.rows(), 1);
  for_each_index("twill::python::whole", row_count(part.local()),
                 PutIntoWhole<T>{part.local().data(), part.distribution().index_map(), whole.data()});
  sum_over_ranks(ranks, whole.data(), part.rows());
  return whole;
}

using Box = std::tuple<Index, Index, double, double, double, double>;

/// The arrays are flat, in C order.
nb::tuple solve_helmholtz(const Input& f, const std::optional<Input>& start, const Box& box, double alpha,
                          const std::string& method, std::optional<double> tolerance,
                          std::optional<Index> max_iterations, const Ranks* ranks) {
  const auto solved = [&](auto zero) {
    using T = decltype(zero);
    const Communicator& all = grid_of(ranks).communicator();
    const Helmholtz<T> problem(all, std::apply([](auto... parts) { return Rectangle{parts...}; }, box), alpha);
    HelmholtzOptions options{
        choice_of<HelmholtzMethod>("method", method, static_cast<int>(HelmholtzMethod::multigrid) + 1), tolerance,
        max_iterations};
    check_interrupts_in(options.progress, all);
    const Vector<T> u = start ? part_of<T>(*start, problem.domain()) : Vector<T>(problem.domain());
    const SolveReport report = solve(problem, read_part_of<T>(f, problem.domain()), u, options);
    return std::pair(Output(whole_of(u), place_of_array(f)), report);
  };
  const auto [u, report] = visiting([&] { return with_real(f, solved); });
  return nb::make_tuple(u.to_python(), report_of(report));
}

using AxisFields = std::tuple<Index, double, double, std::string, std::string>;

/// The same by multigrid. It also returns the mean that f lost, if that mattered.
nb::tuple solve_elliptic(const Input& f, const std::optional<Input>& start, const std::optional<Input>& k,
                         const std::vector<AxisFields>& fields, double alpha, std::optional<double> tolerance,
                         std::optional<Index> max_iterations, const Ranks* ranks) {
  const auto solved = [&](auto zero) {
    using T = decltype(zero);
    const Communicator& all = grid_of(ranks).communicator();
    const auto side = [](const std::string& word) {
      return choice_of<Boundary>("sides", word, static_cast<int>(Boundary::periodic) + 1);
    };
    std::vector<MeshAxis> axes;
    axes.reserve(fields.size());
    for (const auto& [points, min, max, lower, upper] : fields)
      axes.push_back({points, min, max, side(lower), side(upper)});
    const Mesh mesh(all, axes);
    const Distribution& points = mesh.distribution();
    const Elliptic<T> problem = k ? Elliptic<T>(mesh, read_part_of<T>(*k, points), alpha) : Elliptic<T>(mesh, alpha);
    MultigridOptions options{tolerance};
    options.max_iterations = max_iterations.value_or(options.max_iterations);
    check_interrupts_in(options.progress, all);
    const Vector<T> u = start ? part_of<T>(*start, points) : Vector<T>(points);
    const MultigridReport report = solve(problem, read_part_of<T>(f, points), u, options);
    return std::pair(Output(whole_of(u), place_of_array(f)), report);
  };
  const auto [u, report] = visiting([&] { return with_real(f, solved); });
  return nb::make_tuple(u.to_python(), report_of(report), report.was_projected ? report.removed_mean : 0.0);
}

}  // namespace

void bind_helmholtz(nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("helmholtz", &solve_helmholtz, any, any, any, any, any, any, any, any);
  module.def("elliptic", &solve_elliptic, any, any, any, any, any, any, any, any);
}

}  // namespace twill::detail::python
