#include <array>
#include <cmath>
#include <limits>
#include <twill/algorithms/data/detail/matrix_shape.hpp>
#include <twill/algorithms/dense/detail/gemm_choice.hpp>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/detail/runs.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>

// Each model counts the entries that all ranks together send.
namespace twill {
namespace detail::dense {
namespace {

constexpr double impossible = std::numeric_limits<double>::infinity();

double entries(const Placement& matrix) {
  return static_cast<double>(matrix.rows.size) * static_cast<double>(matrix.columns.size);
}

/// Into an unrelated layout, where an entry stays put only by chance.
double scrambled(const Placement& matrix) {
  return entries(matrix) * (1 - 1.0 / static_cast<double>(matrix.ranks.size()));
}

/// To give every rank of a row of `stationary` the part of `moving` that has the same rows, on a grid cut into
/// `layers`.
double along_rows(const Placement& moving, const Placement& stationary, int row_length, int layers) {
  const double to_reach_row =
      rows_aligned(moving, stationary) ? entries(moving) * (1 - 1.0 / layers) : scrambled(moving);
  return to_reach_row + entries(moving) * (row_length - 1);
}

double stationary_c_traffic(const Placement& a, const Placement& b, const Placement& c, LayerCut cut) {
  return along_rows(a, c, c.columns.processes / cut.across, cut.count()) +
         along_rows(b.transposed(), c.transposed(), c.rows.processes / cut.down, cut.count()) +
         entries(c) * (cut.count() - 1);
}

/// Panels of B are gathered on one rank of each column of A and broadcast, and panels of C go the opposite way.
double stationary_a_traffic(const Placement& a, const Placement& b, const Placement& c) {
  const auto through_one_rank = [](const Placement& moving, const Placement& stationary) {
    const int row_length = stationary.columns.processes;
    return along_rows(moving, stationary, row_length, row_length);
  };
  return through_one_rank(b, a.transposed()) + through_one_rank(c, a);
}

GemmChoice best_summa(const Placement& a, const Placement& b, const Placement& c, Stationary wanted) {
  GemmChoice best{{}, {}, impossible};
  const auto consider = [&](Stationary stationary, double traffic) {
    if ((wanted != Stationary::automatic && wanted != stationary) || traffic >= best.traffic) return;
    best.report.stationary = stationary;
    best.traffic = traffic;
  };
  consider(Stationary::c, stationary_c_traffic(a, b, c, {}));
  consider(Stationary::a, stationary_a_traffic(a, b, c));
  consider(Stationary::b, stationary_a_traffic(b.transposed(), a.transposed(), c.transposed()));
  return best;
}

/// The best cut into `fewest` to `most` layers. Its traffic is `impossible` if there is none.
GemmChoice best_layered(const Placement& a, const Placement& b, const Placement& c, Index fewest, Index most) {
  GemmChoice best{{GemmAlgorithm::summa_25d}, {}, impossible};
  for (int down = 1; down <= c.rows.processes; ++down) {
    for (int across = 1; across <= c.columns.processes; ++across) {
      const LayerCut cut{down, across};
      if (c.rows.processes % down != 0 || c.columns.processes % across != 0) continue;
      if (cut.count() < fewest || cut.count() > most) continue;
      const double traffic = stationary_c_traffic(a, b, c, cut);
      if (traffic < best.traffic) best = {best.report, cut, traffic};
    }
  }
  best.report.layers = best.layers.count();
  return best;
}

GemmChoice best_of_all(const Placement& a, const Placement& b, const Placement& c, Stationary wanted) {
  // Layers copy C and add passes over memory, so they must be affordable and save a good share of the traffic.
  constexpr Index affordable_entries = Index{1} << 25U;
  constexpr double worthwhile = 0.85;
  constexpr std::size_t fewest_ranks = 8;
  const GemmChoice summa = best_summa(a, b, c, wanted);
  if (summa.report.stationary != Stationary::c || c.ranks.size() < fewest_ranks) return summa;
  const Index local_entries = std::max<Index>(1, largest_local_size(c.rows) * largest_local_size(c.columns));
  const GemmChoice layered = best_layered(a, b, c, 2, affordable_entries / local_entries);
  return layered.traffic < worthwhile * summa.traffic ? layered : summa;
}

void check_gemm_options(const GemmOptions& options, const Placement& c) {
  const int ranks = static_cast<int>(c.ranks.size());
  const bool takes_layers =
      options.algorithm == GemmAlgorithm::summa_25d || options.algorithm == GemmAlgorithm::automatic;
  const bool moves_c = options.stationary == Stationary::a || options.stationary == Stationary::b;
  check_options(options.broadcast);
  if (options.panel_width < 0)
    throw Error(text("gemm: panel_width must be 0 (automatic) or more, and is ", options.panel_width));
  if (options.layers < 0 || (options.layers > 0 && ranks % options.layers != 0)) {
    throw Error(text("gemm: ", ranks, " ranks cannot form ", options.layers, " equal layers"));
  }
  if (options.layers > 1 && !takes_layers) {
    throw Error(text("gemm: ", options.layers, " layers need the 2.5d algorithm, not ", name(options.algorithm)));
  }
  if (moves_c && (options.layers > 1 || options.algorithm == GemmAlgorithm::cannon ||
                  options.algorithm == GemmAlgorithm::summa_25d)) {
    throw Error(text("gemm: only summa, without layers, can keep ", name(options.stationary), " still"));
  }
  if (options.algorithm == GemmAlgorithm::cannon && c.rows.processes != c.columns.processes) {
    throw Error(text("gemm: Cannon's algorithm needs a square grid, and this one is ", c.rows.processes, 'x',
                     c.columns.processes));
  }
}

}  // namespace

GemmChoice choose_gemm(const Placement& a, const Placement& b, const Placement& c, const GemmOptions& options) {
  check_gemm_options(options, c);
  const auto ranks = static_cast<Index>(c.ranks.size());
  GemmChoice choice;
  if (options.algorithm == GemmAlgorithm::cannon) {
    choice = {
        {GemmAlgorithm::cannon}, {}, scrambled(a) + scrambled(b) + (entries(a) + entries(b)) * (c.rows.processes - 1)};
  } else if (options.algorithm == GemmAlgorithm::summa_25d || options.layers > 1) {
    choice = options.layers > 0 ? best_layered(a, b, c, options.layers, options.layers)
                                : best_layered(a, b, c, std::min<Index>(2, ranks), ranks);
  } else if (options.algorithm == GemmAlgorithm::summa || options.layers == 1) {
    choice = best_summa(a, b, c, options.stationary);
  } else {
    choice = best_of_all(a, b, c, options.stationary);
  }
  // A panel that is one block needs no packing.
  const Index block = std::min(a.columns.block, b.rows.block);
  const Index depth = tuned(MachineKey::gemm_panel_width, Machine::gemm_depth);
  const Index usual = block > depth && block <= 512 ? block : depth;
  choice.report.panel_width = options.panel_width > 0 ? options.panel_width : usual;
  return choice;
}

int best_grid_rows(int ranks, const GemmSizes& sizes, GemmAlgorithm algorithm) {
  const auto traffic_on = [&](int p, int q) {
    const auto placed = [&](Index rows, Index columns, bool transposed) {
      if (transposed) std::swap(rows, columns);
      const Placement stored =
          make_placement({rows, default_block(rows, p, q), p}, {columns, default_block(columns, p, q), q}, 0,
                         [&](int row, int column) { return row * q + column; });
      return transposed ? stored.transposed() : stored;
    };
    return choose_gemm(placed(sizes.m, sizes.k, sizes.transpose_a), placed(sizes.k, sizes.n, sizes.transpose_b),
                       placed(sizes.m, sizes.n, false), {algorithm})
        .traffic;
  };
  int best_rows = 1;
  double least = impossible;
  // The squarest grid comes first, and wins ties.
  for (int shorter = static_cast<int>(std::sqrt(ranks)); shorter >= 1; --shorter) {
    if (ranks % shorter != 0) continue;
    if (algorithm == GemmAlgorithm::cannon) return shorter;
    for (const int rows : {shorter, ranks / shorter}) {
      const double traffic = traffic_on(rows, ranks / rows);
      if (traffic < least) best_rows = rows;
      least = std::min(least, traffic);
    }
  }
  return best_rows;
}

}  // namespace detail::dense

const char* name(GemmAlgorithm algorithm) {
  constexpr std::array names{"auto", "summa", "cannon", "2.5d"};
  return names.at(static_cast<std::size_t>(algorithm));
}

const char* name(Stationary stationary) {
  constexpr std::array names{"auto", "A", "B", "C"};
  return names.at(static_cast<std::size_t>(stationary));
}

}  // namespace twill
