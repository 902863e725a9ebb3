#include <twill/algorithms/data/redistribute_vector.hpp>
#include <twill/perf/peers/host_twin.hpp>
#include <twill/perf/peers/peers.hpp>
#include <twill/perf/peers/whole_node.hpp>

#ifdef TWILL_PEER_FFTW
#include <fftw3.h>
#endif

namespace twill::perf {

#ifdef TWILL_PEER_FFTW
namespace {

/// A Poisson solve on rank 0, whose plans read f's interior and write u's. It transforms both axes, or only the rows,
/// and then eliminates along the columns.
class FftwSolver {
 public:
  FftwSolver(const EllipticInput<double>& input, bool transforms_both)
      : node_(input.communicator()),
        n_(input.communicator().rank() == 0 ? static_cast<int>(input.size()) : 0),
        transforms_both_(transforms_both) {
    node_.time([&] {
      fftw_init_threads();
      fftw_plan_with_nthreads(node_.threads());
      forward_ = plan(&f_(n_ + 1, 0), n_, modes_.data(), m_, FFTW_PRESERVE_INPUT);
      backward_ = plan(modes_.data(), m_, &u_(n_ + 1, 0), n_, FFTW_DESTROY_INPUT);
      for (int k = 1; k <= m_; ++k) eigenvalues_.push_back(4 * std::pow(std::sin(M_PI / 2 * k / (m_ + 1)), 2));
    });
    gather(input.f(), f_);
  }

  double run() const {
    std::fill_n(u_.data(), u_.size(), 0);
    return node_.time([&] {
      fftw_execute(forward_.get());
      transforms_both_ ? divide() : eliminate();
      fftw_execute(backward_.get());
    });
  }

  const HostMatrix<double>& u() const { return u_; }
  int threads() const { return node_.threads(); }

 private:
  using Plan = std::shared_ptr<std::remove_pointer_t<fftw_plan>>;

  Plan plan(double* from, int from_pitch, double* to, int to_pitch, unsigned flags) const {
    const fftw_iodim axes[] = {{m_, from_pitch, to_pitch}, {m_, 1, 1}};
    const fftw_r2r_kind kinds[] = {FFTW_RODFT00, FFTW_RODFT00};
    const int looped = transforms_both_ ? 0 : 1;
    return {fftw_plan_guru_r2r(2 - looped, axes + looped, looped, axes, from, to, kinds, flags | FFTW_MEASURE),
            fftw_destroy_plan};
  }

  void divide() const {
    const double factor = -0.25 / std::pow(m_ + 1, 4);
#ifdef _OPENMP
#pragma omp parallel for
#endif
    for (int p = 0; p < m_; ++p) {
      double* const row = &modes_(0, p);
      for (int q = 0; q < m_; ++q) row[q] *= factor / (eigenvalues_[p] + eigenvalues_[q]);
    }
  }

  /// With the inverse pivots in a second array.
  void eliminate() const {
    const double factor = -0.5 / std::pow(m_ + 1, 3);
    const int parts = threads();
#ifdef _OPENMP
#pragma omp parallel for
#endif
    for (int part = 0; part < parts; ++part) {
      const int first = m_ * part / parts;
      const int end = m_ * (part + 1) / parts;
      for (int p = 0; p < m_; ++p) {
        double* const row = &modes_(0, p);
        double* const inverse = &pivots_(0, p);
        for (int q = first; q < end; ++q) {
          inverse[q] = 1 / (2 + eigenvalues_[q] - (p > 0 ? inverse[q - m_] : 0));
          row[q] = (factor * row[q] + (p > 0 ? row[q - m_] : 0)) * inverse[q];
        }
      }
      for (int p = m_ - 2; p >= 0; --p) {
        double* const row = &modes_(0, p);
        const double* const inverse = &pivots_(0, p);
        for (int q = first; q < end; ++q) row[q] += row[q + m_] * inverse[q];
      }
    }
  }

  WholeNode node_;
  int n_;
  bool transforms_both_;
  int m_ = std::max(0, n_ - 2);
  HostMatrix<double> f_ = peer_memory<double>(Index{n_} * n_);
  HostMatrix<double> u_ = peer_memory<double>(Index{n_} * n_);
  HostMatrix<double> modes_ = peer_memory<double>(m_, m_);
  HostMatrix<double> pivots_ = peer_memory<double>(m_, transforms_both_ ? 0 : m_);
  std::vector<double> eigenvalues_;
  Plan forward_;
  Plan backward_;
};

}  // namespace

void add_fftw(Problem& problem, const EllipticInput<double>& input) {
  for (const bool transforms_both : {true, false}) {
    const auto solver = std::make_shared<FftwSolver>(input, transforms_both);
    const auto error = [=] {
      const Vector<double> u(input.mesh().distribution());
      scatter(solver->u(), u);
      return input.residual(u);
    };
    const Contender contender = checked_after_run(
        transforms_both ? "fftw" : "fftw-tridiagonal", detail::text("one process, ", solver->threads(), " threads"),
        [=] { return solver->run(); }, error);
    problem.contenders.push_back(as_peer(contender, 1, solver->threads()));
  }
}
#else
void add_fftw(Problem& problem, const EllipticInput<double>& /*input*/) {
  problem.notes.emplace_back("this build has no FFTW to compare with");
}
#endif

void add_fftw(Problem& problem, const EllipticInput<float>& /*input*/) {
  problem.notes.emplace_back("FFTW is compared only in double");
}

}  // namespace twill::perf
