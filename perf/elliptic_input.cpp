#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/algorithms/data/detail/tensor_blocks.hpp>
#include <twill/algorithms/data/field.hpp>
#include <twill/comm/detail/blocks.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/random.hpp>
#include <twill/perf/allocation_meter.hpp>
#include <twill/perf/elliptic_input.hpp>
#include <twill/perf/timing.hpp>

namespace twill::perf {
namespace {

Mesh unit_mesh(const Communicator& ranks, int dimensions, Index n) {
  const std::vector<Index> shape(dimensions, n);
  return {detail::blocks_of_tensor(ranks, shape, detail::agree_on_grid("Mesh", ranks, shape, {})),
          std::vector<MeshAxis>(dimensions, {n, 0, 1})};
}

struct RandomInside {
  Index n;
  int dimensions;

  KOKKOS_INLINE_FUNCTION double operator()(Index row, Index /*column*/) const {
    Index rest = row;
    for (int axis = 0; axis < dimensions; ++axis, rest /= n) {
      if (rest % n == 0 || rest % n == n - 1) return 0;
    }
    return RandomEntries<double>(1)(row, 0);
  }
};

template <class T>
struct PlainResidual {
  FieldView<const T> u;
  FieldView<T> k;
  FieldView<T> r;
  Index first[3];
  Index n;
  int dimensions;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j, Index l) const {
    const Index index[] = {i, j, l};
    const double own = k(i, j, l);
    double sum = 0;
    for (int axis = 0; axis < dimensions; ++axis) {
      if (first[axis] + index[axis] == 0 || first[axis] + index[axis] == n - 1) {
        r(i, j, l) = u(i, j, l);
        return;
      }
      for (int step = -1; step <= 1; step += 2) {
        const Index to[] = {axis == 0 ? i + step : i, axis == 1 ? j + step : j, axis == 2 ? l + step : l};
        const double other = k(to[0], to[1], to[2]);
        sum += 2 * own * other / (own + other) * (static_cast<double>(u(to[0], to[1], to[2])) - u(i, j, l));
      }
    }
    r(i, j, l) -= static_cast<T>(sum * static_cast<double>((n - 1) * (n - 1)));
  }
};

}  // namespace

Conductivity::Conductivity(Medium kind, int dimensions) : medium(kind) {
  for (int ball = 0; ball < balls; ++ball) {
    for (int axis = 0; axis < dimensions; ++axis) centres[ball][axis] = (RandomEntries<double>(2)(ball, axis) + 1) / 2;
  }
}

template <class T>
EllipticInput<T>::EllipticInput(const Communicator& ranks, int dimensions, Index n, Medium medium)
    : mesh_(unit_mesh(ranks, dimensions, n)), k_(medium, dimensions) {
  f_.fill(RandomInside{n, dimensions});
}

template <class T>
double EllipticInput<T>::residual(const Vector<T>& u) const {
  const DomainDecomposition& blocks = mesh_.decomposition();
  const twill::Field<T> k(blocks);
  mesh_.fill(k, k_);
  k.exchange();
  const twill::Field<T> r(f_.clone(), blocks);
  const Index first_layer = dimensions() == 3 ? blocks.first(2) : 0;
  r.for_each_point(
      "twill::perf::residual",
      PlainResidual<T>{
          r.exchange(u), k.view(), r.view(), {blocks.first(0), blocks.first(1), first_layer}, size(), dimensions()});
  return norm(r) / norm(f_);
}

template <class T>
Contender EllipticInput<T>::by_multigrid(Acceleration acceleration) const {
  const Vector<T> k(mesh_.distribution());
  mesh_.fill(k, k_);
  const Vector<T> u(mesh_.distribution());
  const auto iterations = std::make_shared<Index>();
  const auto run = [=, mesh = mesh_, f = f_] {
    detail::scale(u.local(), 0);
    return time_together(mesh.distribution().communicator(), [&] {
      *iterations = solve(Elliptic<T>(mesh, k), f, u, {tolerance, 1000, acceleration}).iterations;
    });
  };
  const bool is_default = acceleration == Acceleration::automatic;
  Contender contender =
      checked_after_run(is_default ? "twill" : "twill-cycles-alone", is_default ? "V-cycles in CG" : "V-cycles", run,
                        [input = *this, u] { return input.residual(u); });
  contender.details = [=] {
    const AllocationMeter meter;
    run();
    const auto bytes = static_cast<double>(all_reduce(u.distribution().communicator(), meter.peak_bytes()));
    return std::vector<Detail>{{"iterations", static_cast<double>(*iterations)},
                               {"arrays", 2 + bytes / static_cast<double>(u.rows()) / sizeof(T)}};
  };
  return contender;
}

#define TWILL_INSTANTIATE(T) template class EllipticInput<T>;
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::perf
