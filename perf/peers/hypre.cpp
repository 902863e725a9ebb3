#include <twill/core/detail/arrays.hpp>
#include <twill/perf/peers/peers.hpp>
#include <twill/perf/peers/tuning.hpp>
#include <twill/perf/timing.hpp>

#ifdef TWILL_PEER_HYPRE
#include <HYPRE_struct_ls.h>
#endif

namespace twill::perf {

#ifdef TWILL_PEER_HYPRE
namespace {

template <class Handle>
using HypreOwner = std::shared_ptr<std::remove_pointer_t<Handle>>;

struct HypreSetting {
  bool is_pfmg;
  bool in_cg;
  int sweeps;
  /// PFMG's: weighted Jacobi (1) or red-black Gauss-Seidel (2, or 3 if it need not be symmetric), Galerkin's coarse
  /// operators (0) or ones as narrow as the fine one (1), and whether some levels go unsmoothed.
  int relaxation = 0;
  int coarse_operator = 0;
  int skips = 0;

  std::string text() const {
    const std::string cycle = detail::text("V(", sweeps, ',', sweeps, ')', in_cg ? " in CG" : "");
    return is_pfmg ? detail::text(cycle, ", relax ", relaxation, ", rap ", coarse_operator, ", skip ", skips) : cycle;
  }
};

/// −A·x = −f on the interior points, with one triangle stored. hypre's first index is the fastest.
template <class T>
class HypreSystem {
 public:
  explicit HypreSystem(const EllipticInput<T>& input) : input_(input), comm_(input.communicator().handle()) {
    [[maybe_unused]] static const HYPRE_Int started = HYPRE_Init();
    const int axes = input.dimensions();
    const DomainDecomposition& blocks = input.mesh().decomposition();
    for (int a = 0; a < axes; ++a) {
      lower_[axes - 1 - a] = static_cast<HYPRE_Int>(larger(blocks.first(a), 1));
      upper_[axes - 1 - a] = static_cast<HYPRE_Int>(smaller(blocks.first(a) + blocks.count(a), input.size() - 1) - 1);
    }
    for_each_unknown([&](const HYPRE_Int* /*point*/, Index /*row*/) { ++unknowns_; });
    HYPRE_StructGrid grid = nullptr;
    HYPRE_StructGridCreate(comm_, axes, &grid);
    grid_.reset(grid, HYPRE_StructGridDestroy);
    if (unknowns_ > 0) HYPRE_StructGridSetExtents(grid, lower_, upper_);
    HYPRE_StructGridAssemble(grid);
    make_matrix();

    const std::vector<T> f = detail::downloaded(input.f().local().data(), input.f().local().size());
    std::vector<double> values;
    for_each_unknown([&](const HYPRE_Int* /*point*/, Index row) { values.push_back(-f[row]); });
    for (HypreOwner<HYPRE_StructVector>* owner : {&b_, &x_}) {
      HYPRE_StructVector vector = nullptr;
      HYPRE_StructVectorCreate(comm_, grid, &vector);
      owner->reset(vector, HYPRE_StructVectorDestroy);
      HYPRE_StructVectorInitialize(vector);
      if (unknowns_ > 0) HYPRE_StructVectorSetBoxValues(vector, lower_, upper_, values.data());
      HYPRE_StructVectorAssemble(vector);
    }
  }

  /// Times the set-up and the solve, but not the assembly.
  double solve(const HypreSetting& setting, HYPRE_Int& iterations) {
    HYPRE_StructVectorSetConstantValues(x_.get(), 0);
    return time_together(input_.communicator(), [&] {
      const HypreOwner<HYPRE_StructSolver> cycles = setting.is_pfmg ? pfmg(setting) : smg(setting);
      const auto set_up = setting.is_pfmg ? HYPRE_StructPFMGSetup : HYPRE_StructSMGSetup;
      const auto run = setting.is_pfmg ? HYPRE_StructPFMGSolve : HYPRE_StructSMGSolve;
      if (!setting.in_cg) {
        set_up(cycles.get(), a_.get(), b_.get(), x_.get());
        run(cycles.get(), a_.get(), b_.get(), x_.get());
        (setting.is_pfmg ? HYPRE_StructPFMGGetNumIterations : HYPRE_StructSMGGetNumIterations)(cycles.get(),
                                                                                               &iterations);
        return;
      }
      HYPRE_StructSolver cg = nullptr;
      HYPRE_StructPCGCreate(comm_, &cg);
      HYPRE_StructPCGSetTol(cg, input_.tolerance);
      HYPRE_StructPCGSetTwoNorm(cg, 1);
      HYPRE_StructPCGSetMaxIter(cg, most_iterations);
      HYPRE_StructPCGSetPrecond(cg, run, set_up, cycles.get());
      HYPRE_StructPCGSetup(cg, a_.get(), b_.get(), x_.get());
      HYPRE_StructPCGSolve(cg, a_.get(), b_.get(), x_.get());
      HYPRE_StructPCGGetNumIterations(cg, &iterations);
      HYPRE_StructPCGDestroy(cg);
    });
  }

  double error() {
    std::vector<double> values(unknowns_);
    if (unknowns_ > 0) HYPRE_StructVectorGetBoxValues(x_.get(), lower_, upper_, values.data());
    const Vector<T> u(input_.mesh().distribution());
    std::vector<T> own(u.local().size());
    auto value = values.begin();
    for_each_unknown([&](const HYPRE_Int* /*point*/, Index row) { own[row] = static_cast<T>(*value++); });
    detail::copy_bytes(u.local().data(), detail::place_of<MemorySpace>, own.data(), detail::Place::host,
                       own.size() * sizeof(T));
    return input_.residual(u);
  }

 private:
  static constexpr HYPRE_Int most_iterations = 200;

  /// visit(point, its row among this rank's), in hypre's order.
  template <class Visit>
  void for_each_unknown(const Visit& visit) const {
    const int axes = input_.dimensions();
    const DomainDecomposition& blocks = input_.mesh().decomposition();
    HYPRE_Int point[3];
    for (point[2] = lower_[2]; point[2] <= upper_[2]; ++point[2]) {
      for (point[1] = lower_[1]; point[1] <= upper_[1]; ++point[1]) {
        point[0] = lower_[0];
        Index row = 0;
        for (int a = 0; a < axes; ++a) row = row * blocks.count(a) + point[axes - 1 - a] - blocks.first(a);
        for (; point[0] <= upper_[0]; ++point[0]) visit(point, row++);
      }
    }
  }

  void make_matrix() {
    const int axes = input_.dimensions();
    HYPRE_StructStencil stencil = nullptr;
    HYPRE_StructStencilCreate(axes, axes + 1, &stencil);
    HYPRE_Int entries[] = {0, 1, 2, 3};
    for (int entry = 0; entry <= axes; ++entry) {
      HYPRE_Int offset[4] = {};
      offset[entry] = -1;
      HYPRE_StructStencilSetElement(stencil, entry, offset);
    }
    const double h = input_.mesh().axes().front().spacing();
    const auto resistivity = [&](const HYPRE_Int* point, int axis, int step) {
      double x[3] = {};
      for (int a = 0; a < axes; ++a) x[axes - 1 - a] = h * (point[a] + (a == axis ? step : 0));
      return 1 / static_cast<double>(static_cast<T>(input_.k()(x[0], x[1], x[2])));
    };
    std::vector<double> values;
    for_each_unknown([&](const HYPRE_Int* point, Index /*row*/) {
      const double own = resistivity(point, 0, 0);
      double centre = 0;
      for (int a = 0; a < axes; ++a) {
        const double before = 2 / (own + resistivity(point, a, -1)) / (h * h);
        centre += before + 2 / (own + resistivity(point, a, 1)) / (h * h);
        values.push_back(point[a] > 1 ? -before : 0);
      }
      values.push_back(centre);
    });
    HYPRE_StructMatrix matrix = nullptr;
    HYPRE_StructMatrixCreate(comm_, grid_.get(), stencil, &matrix);
    a_.reset(matrix, HYPRE_StructMatrixDestroy);
    HYPRE_StructStencilDestroy(stencil);
    HYPRE_StructMatrixSetSymmetric(matrix, 1);
    HYPRE_StructMatrixInitialize(matrix);
    if (unknowns_ > 0) HYPRE_StructMatrixSetBoxValues(matrix, lower_, upper_, axes + 1, entries, values.data());
    HYPRE_StructMatrixAssemble(matrix);
  }

  HypreOwner<HYPRE_StructSolver> pfmg(const HypreSetting& setting) const {
    HYPRE_StructSolver solver = nullptr;
    HYPRE_StructPFMGCreate(comm_, &solver);
    HYPRE_StructPFMGSetMaxIter(solver, setting.in_cg ? 1 : most_iterations);
    HYPRE_StructPFMGSetTol(solver, setting.in_cg ? 0 : input_.tolerance);
    HYPRE_StructPFMGSetZeroGuess(solver);
    HYPRE_StructPFMGSetNumPreRelax(solver, setting.sweeps);
    HYPRE_StructPFMGSetNumPostRelax(solver, setting.sweeps);
    HYPRE_StructPFMGSetRelaxType(solver, setting.relaxation);
    HYPRE_StructPFMGSetRAPType(solver, setting.coarse_operator);
    HYPRE_StructPFMGSetSkipRelax(solver, setting.skips);
    return {solver, HYPRE_StructPFMGDestroy};
  }

  HypreOwner<HYPRE_StructSolver> smg(const HypreSetting& setting) const {
    HYPRE_StructSolver solver = nullptr;
    HYPRE_StructSMGCreate(comm_, &solver);
    HYPRE_StructSMGSetMaxIter(solver, setting.in_cg ? 1 : most_iterations);
    HYPRE_StructSMGSetTol(solver, setting.in_cg ? 0 : input_.tolerance);
    HYPRE_StructSMGSetZeroGuess(solver);
    HYPRE_StructSMGSetNumPreRelax(solver, setting.sweeps);
    HYPRE_StructSMGSetNumPostRelax(solver, setting.sweeps);
    return {solver, HYPRE_StructSMGDestroy};
  }

  EllipticInput<T> input_;
  MPI_Comm comm_;
  HYPRE_Int lower_[3] = {};
  HYPRE_Int upper_[3] = {};
  Index unknowns_ = 0;
  HypreOwner<HYPRE_StructGrid> grid_;
  HypreOwner<HYPRE_StructMatrix> a_;
  HypreOwner<HYPRE_StructVector> b_;
  HypreOwner<HYPRE_StructVector> x_;
};

std::vector<HypreSetting> hypre_settings(bool is_pfmg) {
  if (!is_pfmg) return {{false, true, 1}, {false, false, 1}};
  std::vector<HypreSetting> settings;
  for (const bool in_cg : {true, false}) {
    for (const int sweeps : {1, 2}) {
      for (const int skips : {0, 1}) {
        // Red-black sweeps need the narrow operators.
        settings.insert(settings.end(), {{true, in_cg, sweeps, 1, 0, skips},
                                         {true, in_cg, sweeps, 1, 1, skips},
                                         {true, in_cg, sweeps, in_cg ? 2 : 3, 1, skips}});
      }
    }
  }
  return settings;
}

}  // namespace

template <class T>
void add_hypre(Problem& problem, const EllipticInput<T>& input) {
  const Communicator& ranks = input.communicator();
  const auto contender_on = [&](const std::shared_ptr<HypreSystem<T>>& system, const HypreSetting& setting) {
    const auto iterations = std::make_shared<HYPRE_Int>();
    Contender contender = checked_after_run(
        setting.is_pfmg ? "hypre-pfmg" : "hypre-smg", setting.text(),
        [=] { return system->solve(setting, *iterations); }, [=] { return system->error(); });
    contender.details = [=] { return std::vector<Detail>{{"iterations", static_cast<double>(*iterations)}}; };
    return as_peer(contender, ranks.size(), 1);
  };
  // Settings are sifted on a quarter of the points along each axis, and PFMG's best three again at the full size.
  const auto small = std::make_shared<HypreSystem<T>>(
      EllipticInput<T>(ranks, input.dimensions(), larger(3, input.size() / 4 + 1), input.k().medium));
  const auto whole = std::make_shared<HypreSystem<T>>(input);
  for (const bool is_pfmg : {true, false}) {
    const auto on_small = [&](const HypreSetting& setting) { return contender_on(small, setting); };
    problem.contenders.push_back(fastest_of(fastest_settings(hypre_settings(is_pfmg), on_small, is_pfmg ? 3 : 1),
                                            [&](const HypreSetting& setting) { return contender_on(whole, setting); }));
  }
}
#else
template <class T>
void add_hypre(Problem& problem, const EllipticInput<T>& /*input*/) {
  problem.notes.emplace_back("this build has no hypre to compare with");
}
#endif

template void add_hypre(Problem&, const EllipticInput<float>&);
template void add_hypre(Problem&, const EllipticInput<double>&);

}  // namespace twill::perf
