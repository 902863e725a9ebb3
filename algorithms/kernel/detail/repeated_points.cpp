#include <twill/algorithms/data/arithmetic.hpp>
#include <twill/algorithms/kernel/detail/repeated_points.hpp>
#include <twill/comm/checks.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/detail/views.hpp>

namespace twill::detail::kernel {
namespace {

/// Equal points get the same hash, and so the same rank.
template <class T>
struct HashPoint {
  Points<T> points;
  Index first;
  std::uint64_t ranks;
  Keyed* hashes;
  Keyed* destinations;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    std::uint64_t hash = 0;
    for (int axis = 0; axis < points.axes; ++axis) {
      // The sum turns −0 into 0.
      const double coordinate = points(i, axis) + 0.0;
      std::uint64_t bits = 0;
      memcpy(&bits, &coordinate, sizeof bits);
      hash = (hash ^ bits) * 0x9e3779b97f4a7c15U;
      hash ^= hash >> 29U;
    }
    hashes[i] = {hash, first + i};
    destinations[i] = {(hash >> 32U) % ranks, i};
  }
};

struct KeyByPlace {
  const Keyed* hashes;
  Keyed* keys;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { keys[i] = {hashes[i].key, i}; }
};

template <class T>
struct ConflictsWithNext {
  Points<T> points;
  const Keyed* order;
  const T* values;
  double allowed;

  KOKKOS_INLINE_FUNCTION Index operator()(Index place) const {
    const Index a = order[place].index;
    const Index b = order[place + 1].index;
    for (int axis = 0; axis < points.axes; ++axis) {
      if (points(a, axis) != points(b, axis)) return 0;
    }
    return values[a] - values[b] > allowed || values[b] - values[a] > allowed ? 1 : 0;
  }
};

}  // namespace

template <class T>
void check_repeated_points(const char* call, const KernelSystem<T>& system, const Vector<const T>& b,
                           double tolerance) {
  if (system.ridge > 0 || system.size() < 2 || b.columns() == 0) return;
  const char* label = "twill::kernel::hashes";
  const Communicator& ranks = system.communicator;
  const Points<T> own = system.sources.own();
  const auto own_hashes = allocate<Array<Keyed>>(label, own.count);
  const auto destinations = allocate<Array<Keyed>>(label, own.count);
  for_each_index(label, own.count,
                 HashPoint<T>{own, system.sources.first(), static_cast<std::uint64_t>(ranks.size()), own_hashes.data(),
                              destinations.data()});
  const Exchange exchange = Exchange::to_ranks(ranks, destinations);
  const PointSet<T> points(exchange.arriving(), own.axes);
  const auto hashes = allocate<Array<Keyed>>(label, points.count());
  exchange.carry_points(own, points);
  exchange.carry(own_hashes.data(), hashes.data());
  auto order = allocate<Array<Keyed>>(label, points.count());
  for_each_index(label, points.count(), KeyByPlace{hashes.data(), order.data()});
  order = sorted_by_key(order);

  const auto values = allocate<Array<T>>(label, points.count());
  for (Index column = 0; column < b.columns(); ++column) {
    exchange.carry(column_range(b.local(), column, 1).data(), values.data());
    const double allowed = std::sqrt(2.0) * tolerance * norm(b.column_window(column));
    on_every_rank(ranks, [&] {
      const Array<const Index> conflicts =
          indices_where("twill::kernel::conflicts", larger(0, points.count() - 1),
                        ConflictsWithNext<T>{points.all(), order.data(), values.data(), allowed});
      if (length(conflicts) == 0) return;
      const std::vector<Keyed> pair = downloaded(order.data() + downloaded(conflicts.data(), 1)[0], 2);
      const auto row = [&](int which) { return downloaded(hashes.data() + pair[which].index, 1)[0].index; };
      throw Error(
          text(call, ": points ", row(0), " and ", row(1), ", counted from 0, are equal but have ",
               "different values, which a ridge of 0 cannot fit; give a ridge above 0, or merge repeated points"));
    });
  }
}

template void check_repeated_points(const char*, const KernelSystem<float>&, const Vector<const float>&, double);
template void check_repeated_points(const char*, const KernelSystem<double>&, const Vector<const double>&, double);

}  // namespace twill::detail::kernel
