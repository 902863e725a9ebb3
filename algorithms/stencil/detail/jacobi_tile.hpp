#pragma once

#include <twill/algorithms/stencil/detail/wavefront.hpp>
#include <twill/core/pack_tuning.hpp>
#include <twill/core/tile.hpp>

namespace twill::detail::stencil {

template <class T>
struct JacobiTile {
  using Values = Pack<T>;
  static constexpr int width = Values::width;
  static constexpr int height = Wavefront<T>::height;

  const JacobiPass<T>& pass;
  T residual_scale;
  Wavefront<T> wave;

  /// Every thread gets the sum of the squared residuals.
  KOKKOS_FORCEINLINE_FUNCTION double run(const Tile& team) {
    const Span inner_columns = wave.all_columns.grown(-1);
    const Span relaxed = wave.loaded.within(inner_columns);
    team.for_each(static_cast<int>(wave.scratch_entries(wave.sweeps, wave.count)), [&](int i) { wave.scratch[i] = 0; });
    team.barrier();
    team.for_each(static_cast<int>(relaxed.size()),
                  [&](int j) { wave.omegas()[relaxed.first - wave.loaded.first + j] = pass.omega; });
    team.barrier();
    for (; !wave.has_passed(); wave.advance()) {
      if constexpr (Machine::team_width > 1) {
        // Within a step, a column reads only what its neighbours made in the step before.
        team.for_each(wave.count, [&](int j) { step_in_column(j); });
        team.barrier();
      } else {
        step_along_rows();
      }
    }
    const Span summed = wave.columns.within(inner_columns);
    const T* const squares = wave.squares() + (summed.first - wave.loaded.first);
    return team.sum(static_cast<int>(larger(summed.size(), 0)), [&](int j, double& sum) { sum += squares[j]; });
  }

  struct Ratios {
    T x;
    T y;

    KOKKOS_FORCEINLINE_FUNCTION Values residual(const Values& centre, const Values& north_and_south,
                                                const Values& west_and_east, const Values& source) const {
      return centre + source + north_and_south * x + west_and_east * y;
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION bool is_inner(Index row) const { return wave.all_rows.grown(-1).holds(row); }

  KOKKOS_FORCEINLINE_FUNCTION T* result_at(Index row, Index column) const {
    return pass.to + row * pass.from.layout.columns + column;
  }

  /// A wide team's schedule: a lane takes its column through a whole step, of one row.
  KOKKOS_FORCEINLINE_FUNCTION void step_in_column(int j) const {
    const Index column = wave.loaded.first + j;
    if (wave.due(0).size() > 0) wave.u(0, 0)[j] = *pass.from.at(wave.front, column);
    if (wave.due(1).size() > 0) wave.source(1, 0)[j] = pass.f_ratio * *pass.f.at(wave.front - 1, column);
    for (int sweep = 1; sweep <= wave.sweeps; ++sweep) {
      if (wave.due(sweep).size() <= 0) continue;
      T* const north = wave.u(sweep, 0) + j;
      const T* const centre = wave.u(sweep, 1) + j;
      Values value = Values::load(centre);
      if (is_inner(wave.front - sweep)) {
        const Values residual = Ratios{pass.x_ratio, pass.y_ratio}.residual(
            value, Values::load(north) + Values::load(wave.u(sweep, 2) + j),
            Values::load(centre - 1) + Values::load(centre + 1), Values::load(wave.source(sweep, 0) + j));
        value -= residual * Values::load(wave.omegas() + j);
        const Values scaled = residual * residual_scale;
        if (sweep == wave.sweeps) (Values::load(wave.squares() + j) + scaled * scaled).store(wave.squares() + j);
      }
      value.store(north);
      if (sweep == wave.sweeps && wave.columns.holds(column)) *result_at(wave.front - sweep, column) = *north;
    }
  }

  /// A single lane's schedule: each sweep runs along its rows in packs.
  KOKKOS_FORCEINLINE_FUNCTION void step_along_rows() const {
    const auto for_due_rows = [&](int sweep, const auto& body) {
      const Span due = wave.due(sweep);
      for (auto i = static_cast<int>(due.first); i < due.end; ++i) body(i, wave.front - sweep + i);
    };
    for_due_rows(0, [&](int i, Index row) { load_row(pass.from, row, 1, wave.u(0, i)); });
    for_due_rows(1, [&](int i, Index row) { load_row(pass.f, row, pass.f_ratio, wave.source(1, i)); });
    for (int sweep = 1; sweep <= wave.sweeps; ++sweep) {
      const Index first = wave.front - sweep;
      if (wave.due(sweep).size() == height && is_inner(first) && is_inner(first + height - 1)) {
        sweep == wave.sweeps ? relax<height, true>(sweep, 0) : relax<height, false>(sweep, 0);
        continue;
      }
      for_due_rows(sweep, [&](int i, Index row) {
        if (!is_inner(row)) return copy_scaled(wave.u(sweep, i + 1), 1, wave.u(sweep, i), wave.count);
        sweep == wave.sweeps ? relax<1, true>(sweep, i) : relax<1, false>(sweep, i);
      });
    }
    for_due_rows(wave.sweeps, [&](int i, Index row) {
      copy_scaled(wave.u(wave.sweeps, i) + (wave.columns.first - wave.loaded.first), 1,
                  result_at(row, wave.columns.first), wave.columns.size());
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION static void copy_scaled(const T* from, T factor, T* to, Index count) {
    if (count < width) {
      for (Index j = 0; j < count; ++j) to[j] = factor * from[j];
      return;
    }
    for (Index j = 0; j < count - width; j += width) (Values::load(from + j) * factor).store(to + j);
    (Values::load(from + count - width) * factor).store(to + count - width);
  }

  KOKKOS_FORCEINLINE_FUNCTION void load_row(const GhostedBlock<T>& block, Index row, T factor, T* to) const {
    const auto load = [&](const Span& part) {
      if (part.size() <= 0) return;
      copy_scaled(block.at(row, part.first), factor, to + (part.first - wave.loaded.first), part.size());
    };
    load({wave.loaded.first, 0});
    load(wave.loaded.within({0, block.layout.columns}));
    load({block.layout.columns, wave.loaded.end});
  }

  /// One of the 3·height rows that the next step reads or writes. The sweeps share out fetching them, since a burst of
  /// misses would stall the core.
  KOKKOS_FORCEINLINE_FUNCTION std::uintptr_t upcoming(int number) const {
    const int array = number / height;
    const Index row = wave.front + height + number % height - (array == 2 ? wave.sweeps : array);
    const PlaneLayout& block = pass.from.layout;
    if (array > 2 || row < 0 || row >= block.rows) return reinterpret_cast<std::uintptr_t>(wave.omegas());
    const T* const start = array == 0 ? pass.from.own : array == 1 ? pass.f.own : pass.to;
    return reinterpret_cast<std::uintptr_t>(start + row * block.columns + larger(wave.loaded.first, 0));
  }

  template <int Rows, bool SumsSquares>
  TWILL_HOT_FUNCTION void relax(int sweep, int first) const {
    T* u[Rows + 2];
    const T* sources[Rows];
    // Loads that straddle two cache lines cost double, so the neighbours within a row come from registers. A pack's
    // eastern ones and the next pack's western ones are made together, which saves AVX2 a shuffle.
    Values west[Rows];
    Values here[Rows];
    TWILL_UNROLL
    for (int i = 0; i < Rows + 2; ++i) u[i] = wave.u(sweep, first + i);
    TWILL_UNROLL
    for (int i = 0; i < Rows; ++i) {
      sources[i] = wave.source(sweep, first + i);
      here[i] = Values::load(u[i + 1]);
      west[i] = slide<width - 1>(Values{}, here[i]);
    }
    T* const omegas = wave.omegas();
    const Index to_squares = wave.squares() - omegas;
    const std::uintptr_t ahead = upcoming(sweep - 1);
    const T scale = residual_scale;
    const Ratios ratios{pass.x_ratio, pass.y_ratio};
    for (Index j = 0, count = wave.count; j < count; j += width) {
      prefetch(ahead + j * sizeof(T));
      const Values omega = Values::load(omegas + j);
      Values squares = SumsSquares ? Values::load(omegas + to_squares + j) : Values{};
      Values north = Values::load(u[0] + j);
      TWILL_UNROLL
      for (int i = 0; i < Rows; ++i) {
        const Values after = Values::load(u[i + 1] + j + width);
        const Values south = i + 1 < Rows ? here[(i + 1) % Rows] : Values::load(u[Rows + 1] + j);
        const Values residual =
            ratios.residual(here[i], north + south, west[i] + slide<1>(here[i], after), Values::load(sources[i] + j));
        (here[i] - residual * omega).store(u[i] + j);
        squares += (residual * scale) * (residual * scale);
        west[i] = slide<width - 1>(here[i], after);
        north = here[i];
        here[i] = after;
      }
      if constexpr (SumsSquares) squares.store(omegas + to_squares + j);
    }
  }
};

}  // namespace twill::detail::stencil
