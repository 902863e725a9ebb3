#include <twill/perf/peers/peers.hpp>

#ifdef TWILL_PEER_SCALAPACK
#include <climits>
#include <twill/perf/peers/blacs.hpp>
#include <twill/perf/peers/host_twin.hpp>
#include <twill/perf/peers/pblas_panel.hpp>
#include <twill/perf/peers/scalapack_routines.hpp>
#include <twill/perf/peers/tuning.hpp>
#include <twill/perf/timing.hpp>
#endif

namespace twill::perf {

#ifdef TWILL_PEER_SCALAPACK

namespace {

struct TriangleSetting {
  int grid_rows;
  Index block;
  Triangle triangle;
  int panel;
};

template <class T>
Contender scalapack_triangle(const TriangleInput<T>& input, const TriangleSetting& setting) {
  const Communicator& ranks = input.communicator();
  const Grid grid(ranks, setting.grid_rows, ranks.size() / setting.grid_rows);
  const TriangleOperands<T> operands = input.operands(grid, {setting.block, setting.block});
  const auto result = host_twin(operands.result);
  const auto run = [=, a = host_twin(operands.a), blacs = std::make_shared<BlacsGrid>(grid)] {
    const std::array<int, 9> descriptor = blacs->descriptor(operands.a);
    const auto n = static_cast<int>(input.order());
    const int first = 1;
    const T one = 1;
    int info = 0;
    detail::copy_across(result, operands.start.local());
    set_pblas_panel(setting.panel);
    return time_together(ranks, [&] {
      if (input.task() == TriangleTask::cholesky) {
        return routine_for<T>(pspotrf_, pdpotrf_)(letter_of(setting.triangle), &n, result.data(), &first, &first,
                                                  descriptor.data(), &info, 1);
      }
      routine_for<T>(pstrsm_, pdtrsm_)("L", "L", "N", "N", &n, &n, &one, a.data(), &first, &first, descriptor.data(),
                                       result.data(), &first, &first, descriptor.data());
    });
  };
  const auto error = [=] {
    detail::copy_across(operands.result.local(), result);
    return input.error_of(operands, setting.triangle);
  };
  const std::string chosen = detail::text(grid.rows(), 'x', grid.columns(), ", block ", setting.block, ", triangle ",
                                          letter_of(setting.triangle), pblas_panel_text(setting.panel));
  return as_peer(checked_after_run("scalapack-tuned", chosen, run, error), 0, 0);
}

}  // namespace

template <class T>
void add_scalapack_triangles(Problem& problem, const TriangleInput<T>& input) {
  const int ranks = input.communicator().size();
  const auto make = [&](const TriangleSetting& setting) { return scalapack_triangle(input, setting); };
  add_or_note(problem, "ScaLAPACK", [&] {
    if (input.order() * input.order() / ranks > INT_MAX / 2) throw Error("a rank's part may exceed its 32-bit offsets");
    std::vector<TriangleSetting> settings;
    for (int rows = 1; rows <= ranks; ++rows) {
      for (Index block = 32; ranks % rows == 0 && block <= std::clamp<Index>(input.order() / 2, 32, 512); block *= 2) {
        settings.push_back({rows, block, Triangle::lower, 256});
        if (input.task() == TriangleTask::cholesky) settings.push_back({rows, block, Triangle::upper, 256});
      }
    }
    const TriangleSetting best = fastest_settings(settings, make, 1).front();
    settings.clear();
    for (const int panel : {32, 64, 128, 256, 512})
      settings.push_back({best.grid_rows, best.block, best.triangle, panel});
    return fastest_of(settings, make);
  });
}

#else

template <class T>
void add_scalapack_triangles(Problem& problem, const TriangleInput<T>& /*input*/) {
  problem.notes.emplace_back("this build has no ScaLAPACK to compare with");
}

#endif

template void add_scalapack_triangles(Problem&, const TriangleInput<float>&);
template void add_scalapack_triangles(Problem&, const TriangleInput<double>&);

}  // namespace twill::perf
