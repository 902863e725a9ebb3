#include <twill/perf/peers/peers.hpp>

#ifdef TWILL_PEER_SCALAPACK
#include <climits>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>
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

struct SyevdSetting {
  int grid_rows;
  Index block;
  const char* triangle;
  int panel = 0;
};

template <class T>
Contender scalapack_syevd(const EigenInput<T>& input, const SyevdSetting& setting) {
  const Communicator& ranks = input.communicator();
  const Grid grid(ranks, setting.grid_rows, ranks.size() / setting.grid_rows);
  const Matrix<T> given = input.matrix(grid, {setting.block, setting.block});
  const Matrix<T> vectors = given.clone();
  const auto a = host_twin(given.clone());
  const auto z = host_twin(vectors);
  const Eigenvalues<T> values("twill::perf::values", input.order());
  const auto n = static_cast<int>(input.order());
  // Beyond the documented sizes, since these leave out what the back-transformation needs.
  const Index rows = divide_up(n, grid.rows()) + 2 * setting.block;
  const Index columns = divide_up(n, grid.columns()) + 2 * setting.block;
  const Index room = 2 * rows * columns + (16 + 4 * setting.block) * (rows + columns + n);
  const HostMatrix<T> work = peer_memory<T>(room);
  const HostMatrix<Real<T>> rwork = peer_memory<Real<T>>(is_complex<T> ? 2 * room : 0);
  const auto iwork = std::make_shared<std::vector<int>>(7 * n + 8 * ranks.size() + 2);
  const auto blacs = std::make_shared<BlacsGrid>(grid);
  const std::array<int, 9> descriptor = blacs->descriptor(given);
  const bool has_overlap = input.task().has_overlap;
  const auto factor = host_twin(input.overlap(grid, {setting.block, setting.block}));
  const int first = 1;
  int info = 0;
  if constexpr (!is_complex<T>) {
    if (has_overlap) {
      routine_for<T>(pspotrf_, pdpotrf_)(setting.triangle, &n, factor.data(), &first, &first, descriptor.data(), &info,
                                         1);
    }
  }
  const auto solve = [n, first, info, descriptor, setting, has_overlap, blacs, a, z, factor, values, work, rwork,
                      iwork]() mutable {
    const int* const layout = descriptor.data();
    const auto work_size = static_cast<int>(work.size());
    const auto iwork_size = static_cast<int>(iwork->size());
    if constexpr (is_complex<T>) {
      static_cast<void>(has_overlap);  // The study has only real generalized problems.
      const auto rwork_size = static_cast<int>(rwork.size());
      routine_for<T>(pcheevd_, pzheevd_)("V", setting.triangle, &n, a.data(), &first, &first, layout, values.data(),
                                         z.data(), &first, &first, layout, work.data(), &work_size, rwork.data(),
                                         &rwork_size, iwork->data(), &iwork_size, &info, 1, 1);
    } else {
      T one = 1;
      if (has_overlap) {
        routine_for<T>(pssyngst_, pdsyngst_)(&first, setting.triangle, &n, a.data(), &first, &first, layout,
                                             factor.data(), &first, &first, layout, &one, work.data(), &work_size,
                                             &info, 1);
      }
      routine_for<T>(pssyevd_, pdsyevd_)("V", setting.triangle, &n, a.data(), &first, &first, layout, values.data(),
                                         z.data(), &first, &first, layout, work.data(), &work_size, iwork->data(),
                                         &iwork_size, &info, 1, 1);
      if (!has_overlap) return;
      routine_for<T>(pstrsm_, pdtrsm_)("L", setting.triangle, *setting.triangle == 'L' ? "T" : "N", "N", &n, &n, &one,
                                       factor.data(), &first, &first, layout, z.data(), &first, &first, layout);
    }
  };
  const auto run = [=, work_on_ranks = std::function<void()>(solve)] {
    detail::copy_across(a, given.local());
    set_pblas_panel(setting.panel);
    return time_together(ranks, work_on_ranks);
  };
  const auto solve_in_twills_memory = [=] {
    detail::copy_across(z, vectors.local());
    run();
    detail::copy_across(vectors.local(), z);
  };
  return {is_complex<T> ? "scalapack-heevd" : "scalapack-syevd",
          detail::text(grid.rows(), 'x', grid.columns(), ", block ", setting.block, ", triangle ", setting.triangle,
                       pblas_panel_text(setting.panel)),
          run, [=] { return input.error_after(values, vectors, solve_in_twills_memory); }, true};
}

}  // namespace

template <class T>
void add_scalapack_eigensolver(Problem& problem, const EigenInput<T>& input) {
  const int ranks = input.communicator().size();
  const Index n = input.order();
  std::vector<SyevdSetting> settings;
  for (int rows = 1; rows <= ranks; ++rows) {
    for (const Index block : {8, 16, 32, 48, 64, 128}) {
      // Every rank gets a block, which p?syevd relies on.
      if (ranks % rows != 0 || block * std::max(rows, ranks / rows) > n || (block == 8 && n > 2000)) continue;
      settings.insert(settings.end(), {{rows, block, "L"}, {rows, block, "U"}});
    }
  }
  add_or_note(problem, "ScaLAPACK", [&] {
    if (settings.empty()) throw Error("the matrix is too small for these ranks");
    if (n * n / ranks > INT_MAX / 4) throw Error("a rank's workspace may exceed its 32-bit offsets");
    // Many settings are sifted at a smaller order, and the best two then meet at the full one.
    const Index order =
        std::min<Index>(n, std::max(is_complex<T> || input.task().has_overlap ? 1000 : 1500, 128 * ranks));
    const EigenInput<T> smaller(input.communicator(),
                                {input.task().kind, order, order, true, input.task().has_overlap});
    settings = fastest_settings(
        settings, [&](const SyevdSetting& setting) { return scalapack_syevd(smaller, setting); }, 2);
    settings.push_back(settings.front());
    settings[0].panel = settings[1].panel = 256;
    return fastest_of(settings, [&](const SyevdSetting& setting) { return scalapack_syevd(input, setting); });
  });
}

#else

template <class T>
void add_scalapack_eigensolver(Problem& problem, const EigenInput<T>& /*input*/) {
  problem.notes.emplace_back("this build has no ScaLAPACK to compare with");
}

#endif

#define TWILL_INSTANTIATE(T) template void add_scalapack_eigensolver(Problem&, const EigenInput<T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::perf
