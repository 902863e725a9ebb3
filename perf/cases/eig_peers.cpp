#include <twill/perf/cases/eigen_contenders.hpp>

namespace twill::perf {

/// All pairs of a random and a Frank matrix. Of a random one also the lowest tenth, the values alone, and all pairs of
/// a generalized and of a complex problem.
std::vector<Case> eig_peer_cases(const StudyOptions& options) {
  std::vector<Case> cases;
  const auto add = [&](const char* stem, Index quick, const std::vector<Index>& full, EigenTask (*task_for)(Index)) {
    add_at_sizes(cases, options, stem, quick, full, [=](auto zero, const Communicator& ranks, Index n) {
      return every_solver_and_peer(EigenInput<decltype(zero)>(ranks, task_for(n)));
    });
  };
  add("eig-random-", 256, {256, 1000, 4000}, [](Index n) { return EigenTask{SymmetricKind::random, n, n}; });
  add("eig-frank-", 256, {1000}, [](Index n) { return EigenTask{SymmetricKind::frank, n, n}; });
  add("eig-lowest-", 500, {4000}, [](Index n) { return EigenTask{SymmetricKind::random, n, divide_up(n, 10)}; });
  add("eig-values-", 256, {4000}, [](Index n) { return EigenTask{SymmetricKind::random, n, n, false}; });
  add("eig-generalized-", 128, {2000}, [](Index n) { return EigenTask{SymmetricKind::random, n, n, true, true}; });
  add_at_sizes(cases, options, "eig-hermitian-", 128, {1500}, [](auto zero, const Communicator& ranks, Index n) {
    return every_solver_and_peer(EigenInput<Kokkos::complex<decltype(zero)>>(ranks, {SymmetricKind::random, n, n}));
  });
  return cases;
}

}  // namespace twill::perf
