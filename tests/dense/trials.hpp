#pragma once

#include <twill/algorithms/dense/dense_options.hpp>
#include <twill/tests/support/host_algebra.hpp>

namespace twill::test {

/// The random choices of one case. In a third of the cases all matrices share a grid and a layout, and need no moving.
struct Trial {
  Trial(std::uint64_t seed, const std::vector<Grid>& all) : dice(seed), grids(all) {}

  Index size() {
    const Index kind = dice.between(0, 9);
    return kind == 0 ? dice.between(0, 3) : kind == 1 ? dice.between(66, 90) : dice.between(4, 40);
  }

  template <class T>
  Framed<T> framed(Index rows, Index columns) {
    const Grid own = is_plain ? grid : dice.one_of(grids);
    return {dice, own, is_plain ? layout : dice.layout(own), rows, columns, is_plain ? 0 : 4};
  }

  template <class T>
  T scalar() {
    const Index kind = dice.between(0, 7);
    return kind < 2 ? T(static_cast<Real<T>>(kind)) : RandomEntries<T>(dice.between(0, 1000))(0, 0);
  }

  Dice dice;
  const std::vector<Grid>& grids;
  bool is_plain = dice.between(0, 2) == 0;
  Grid grid = dice.one_of(grids);
  MatrixLayout layout = dice.layout(grid);
  Triangle triangle = dice.coin() ? Triangle::lower : Triangle::upper;
  Side side = dice.coin() ? Side::left : Side::right;
  Op op{dice.coin(), dice.coin()};
  PanelOptions panels{dice.one_of<Index>({0, 3, 4, 8, 16}),
                      dice.one_of<BroadcastOptions>({{}, {BroadcastMethod::ring, 200}, {BroadcastMethod::mpi}})};
};

/// --gtest_repeat=N with --gtest_shuffle explores further cases.
template <class T>
void for_each_trial(const std::function<void(Trial&)>& check) {
  const std::vector<Grid> grids = varied_grids(world());
  std::uint64_t seed = 1000 * (sizeof(T) + is_complex<T>)+50 * world().size() +
                       (GTEST_FLAG_GET(shuffle) ? 100000U * testing::UnitTest::GetInstance()->random_seed() : 0);
  for (int turn = 0; turn < (detail::gpu_shaped ? 4 : 10); ++turn) {
    SCOPED_TRACE(testing::Message() << "seed " << ++seed);
    Trial trial(seed, grids);
    check(trial);
  }
}

/// Within a few roundings for each of `depth` terms of about 1. NaN matches nothing.
template <class T>
void expect_close(const Table& found, const Table& expected, Index depth) {
  EXPECT_LE((found - expected).norm(),
            epsilon_of<T> * static_cast<double>(depth + 4) * std::sqrt(found.rows * found.columns));
}

}  // namespace twill::test
