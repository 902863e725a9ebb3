#pragma once

#include <twill/algorithms/data/vector.hpp>
#include <twill/algorithms/data/workspace.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/core/detail/team_lanes.hpp>
#include <twill/core/pack_complex.hpp>

// A sweep is one launch that updates the columns of some vectors and takes their inner products in the same pass. A
// team sums a chunk of a column. The last team to finish adds up the chunks in a fixed order and hands the totals on,
// so that scalars stay on the device.
//
// Its body has these members, which run on the device:
//   dots                     how many inner products it takes, up to most_dots
//   enter(column)            reads the column's coefficients into a copy of the body; false skips the column
//   operator()(rows, sums)   works on a RowPack, and adds to a DotSums
//   takes_totals(column)     whether enter would return true; only if there are dots
//   finish(column, totals)   gets the sums over all ranks, on one lane; likewise
namespace twill::detail {

inline constexpr int most_dots = 3;

/// Sums and coefficients are kept in double, whatever the vectors hold.
using Coefficient = Kokkos::complex<double>;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T in_type(const Coefficient& value) {
  if constexpr (is_complex<T>) {
    return T(static_cast<Real<T>>(value.real()), static_cast<Real<T>>(value.imag()));
  } else {
    return static_cast<T>(value.real());
  }
}

/// This rank's rows of a Vector.
template <class T>
struct Columns {
  T* data;
  Index leading;

  template <class Entry>
  Columns(const Vector<Entry>& vector) : data(vector.local().data()), leading(leading_dimension(vector.local())) {}
};

/// A pack of one column's rows. Beyond the last row it loads zeros.
template <class T>
struct RowPack {
  Index first;
  Index count;
  Index column;

  template <class Entry>
  KOKKOS_FORCEINLINE_FUNCTION Pack<T> load(const Columns<Entry>& from) const {
    return Pack<T>::load(from.data + column * from.leading + first, count);
  }
  KOKKOS_FORCEINLINE_FUNCTION void store(const Columns<T>& to, const Pack<T>& values) const {
    values.store(to.data + column * to.leading + first, count);
  }
};

template <class T>
inline constexpr int parts_of_dot = is_complex<T> ? 2 : 1;

template <class T, int Dots>
struct DotSums : Sums<double, larger(1, Dots) * parts_of_dot<T>> {
  /// Adds the terms of uᴴv, with every entry first multiplied by `scale`.
  KOKKOS_FORCEINLINE_FUNCTION void add(int dot, const Pack<T>& u, const Pack<T>& v, double scale = 1) {
    TWILL_UNROLL
    for (int first = 0; first < Pack<T>::width; first += Pack<double>::width) {
      const auto wide = [&](const Pack<Real<T>>& x) TWILL_INLINED {
        Real<T> entries[Pack<T>::width];
        x.store(entries);
        return Pack<double>::generate([&](int lane) { return entries[first + lane]; }) * scale;
      };
      if constexpr (is_complex<T>) {
        this->of[2 * dot] += wide(u.real()) * wide(v.real()) + wide(u.imag()) * wide(v.imag());
        this->of[2 * dot + 1] += wide(u.real()) * wide(v.imag()) - wide(u.imag()) * wide(v.real());
      } else {
        this->of[dot] += wide(u) * wide(v);
      }
    }
  }
};

/// A column's inner products.
template <class T>
struct DotTotals {
  const double* parts;

  KOKKOS_FORCEINLINE_FUNCTION Coefficient operator[](Index dot) const {
    return is_complex<T> ? Coefficient(parts[2 * dot], parts[2 * dot + 1]) : Coefficient(parts[dot], 0);
  }
};

struct SweepPlan {
  Index rows;
  Index height;
  Index chunks;
  bool is_alone;
  /// For each chunk of each column, and for each column.
  double* partials;
  double* totals;
  /// The teams that have finished each column. It is 0 between launches.
  int* arrivals;
};

template <class T, class Body>
struct SweepChunks {
  static constexpr bool is_memory_bound = true;
  static constexpr Index width = Pack<T>::width;
  static constexpr int count = Body::dots * parts_of_dot<T>;
  using Running = DotSums<T, Body::dots>;

  Body body;
  SweepPlan plan;

  KOKKOS_INLINE_FUNCTION void operator()(const TeamLanes<double>& lanes, Index item) const {
    const Index column = item / plan.chunks;
    const Index first = item % plan.chunks * plan.height;
    const Index rows = smaller(plan.height, plan.rows - first);
    Body own = body;
    if (!own.enter(column)) {
      if (first == 0) lanes.for_each(count, [&](Index i) { plan.totals[column * count + i] = 0; });
      return;
    }
    const auto on_pack = [&](Index pack, Running& into) TWILL_INLINED {
      own(RowPack<T>{first + pack * width, width, column}, into);
    };
    Running sums{};
    if constexpr (count > 0) {
      sums = lanes.template sum<Running>(rows / width, on_pack);
    } else {
      lanes.for_each(rows / width, [&](Index pack) TWILL_INLINED { on_pack(pack, sums); });
    }
    // Only a single lane has packs that can be cut short.
    if (rows % width > 0) own(RowPack<T>{first + rows / width * width, rows % width, column}, sums);
    if constexpr (count > 0) hand_in(lanes, item, column, sums);
  }

  KOKKOS_FORCEINLINE_FUNCTION void hand_in(const TeamLanes<double>& lanes, Index item, Index column,
                                           const Running& sums) const {
    const auto arrived = lanes.template sum<int>(1, [&](Index /*only*/, int& teams) {
      TWILL_UNROLL
      for (int i = 0; i < count; ++i) plan.partials[item * count + i] = sums.of[i].sum();
      Kokkos::memory_fence();
      teams += plan.chunks == 1 ? 1 : Kokkos::atomic_fetch_add(plan.arrivals + column, 1) + 1;
      Kokkos::memory_fence();
    });
    if (arrived < plan.chunks) return;
    // Other multiprocessors wrote them, so they must not come from this one's cache.
    const volatile double* const partials = plan.partials + column * plan.chunks * count;
    const auto all =
        lanes.template sum<Totals<double, count>>(plan.chunks, [&](Index chunk, Totals<double, count>& sum) {
          TWILL_UNROLL
          for (int i = 0; i < count; ++i) sum.of[i] += partials[chunk * count + i];
        });
    lanes.once([&] {
      plan.arrivals[column] = 0;
      double* const totals = plan.totals + column * count;
      TWILL_UNROLL
      for (int i = 0; i < count; ++i) totals[i] = all.of[i];
      if (plan.is_alone) body.finish(column, DotTotals<T>{totals});
    });
  }
};

template <class T, class Body>
struct FinishColumns {
  Body body;
  const double* totals;
  Index columns;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<double>& lanes, Index /*only*/) const {
    lanes.for_each(columns, [&](Index column) {
      if (body.takes_totals(column)) body.finish(column, DotTotals<T>{totals + column * Body::dots * parts_of_dot<T>});
    });
  }
};

/// Runs sweeps over vectors of one shape.
class ColumnSweeper {
 public:
  ColumnSweeper(const Distribution& distribution, Index columns);

  /// Collective if the body has dots, with one reduction. `vectors` is how many it reads and writes.
  template <class T, class Body>
  void run(const char* label, int vectors, const Body& body) const {
    describe_launch([&] { return work(vectors * sizeof(T)); });
    for_each_on_team<double>(label, plan_.chunks * columns_, SweepChunks<T, Body>{body, plan_});
    if constexpr (Body::dots > 0) {
      if (plan_.is_alone) return;
      sum_over_ranks(communicator_, plan_.totals, columns_ * Body::dots * parts_of_dot<T>);
      for_each_on_lanes<double>("twill::data::finish_sums", 1, FinishColumns<T, Body>{body, plan_.totals, columns_});
    }
  }

 private:
  LaunchWork work(std::size_t bytes_per_row) const;

  Communicator communicator_;
  Index columns_;
  SweepPlan plan_;
  Lease sums_;
  Lease arrivals_;
};

}  // namespace twill::detail
