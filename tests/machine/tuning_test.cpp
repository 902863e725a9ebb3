#include <twill/perf/tuning/search.hpp>
#include <twill/tests/kernel/clouds.hpp>

namespace twill::test {
namespace {

using detail::MachineKey;

/// `choose(rule)` gives each key's value.
template <class Choose>
detail::MachineDescription with_every_key(const Choose& choose) {
  detail::MachineDescription description;
  for (std::size_t key = 0; key < detail::machine_keys; ++key) {
    description.values[key] = choose(detail::rule_of(static_cast<MachineKey>(key)));
  }
  std::optional<double>& lanes = description[MachineKey::lanes];
  lanes = Machine::team_width > 1 ? std::max(2.0, lanes.value_or(2)) : 1;
  return description;
}

void expect_right_results(const detail::MachineDescription& description) {
  SCOPED_TRACE(detail::machine_file_text(description));
  const detail::ScopedMachine scope(description);
  const Communicator ranks = world();
  for (const perf::Trial& trial :
       {perf::multiply_trial(ranks, 70), perf::eigen_trial(ranks, 135), perf::kronecker_trial(ranks, 100),
        perf::jacobi_trial(ranks, 55), perf::fused_trial(ranks, 530), perf::hierarchical_build_trial(ranks, 400)}) {
    EXPECT_LE(trial.contender().check(), trial.problem.tolerance);
  }
  const Cloud cloud = random_cloud(90, 2, 1);
  const Numbers b = random_numbers(90, 2);
  KernelSolveOptions options;
  options.tolerance = 1e-11;
  EXPECT_LT(relative_gap(solved(matrix_of(cloud, Matern32{0.2}, 0.1), b, options).w,
                         dense_cholesky_solve(by_definition(Matern32{0.2}), cloud, 0.1, b)),
            1e-8);
}

TEST(MachineKeys, LeaveResultsRightAtTheirLimits) {
  expect_right_results(with_every_key([](const auto& rule) { return rule.least; }));
  expect_right_results(with_every_key([](const auto& rule) { return rule.most; }));
}

TEST(MachineKeys, LeaveResultsRightAtOddValues) {
  for (int seed = 0; seed < (detail::gpu_shaped ? 2 : 12); ++seed) {
    Dice dice(seed);
    expect_right_results(with_every_key([&](const auto& rule) {
      const double growth = std::pow(rule.most / (rule.least + 1), static_cast<double>(dice.between(0, 100)) / 100);
      return std::clamp(std::floor((rule.least + 1) * growth), rule.least, rule.most);
    }));
  }
}

/// Its time and error are functions of jacobi_sweeps, which is 0 by default.
perf::Trial made_up_trial(const std::vector<double>& seconds, Index wrong_value = -1) {
  const auto sweeps = [] { return detail::tuned(MachineKey::jacobi_sweeps, 0); };
  return {{}, [=, planned = sweeps] {
            return perf::Contender{"twill", "", [=] { return seconds.at(sweeps()); },
                                   [is_wrong = planned() == wrong_value] { return is_wrong ? 1.0 : 0.0; }};
          }};
}

perf::SearchOutcome search_among(const std::vector<perf::Trial>& trials) {
  return perf::search_key(world(), {}, MachineKey::jacobi_sweeps, {1, 2, 3}, trials, 1);
}

TEST(Tuning, TakesTheFastestValueThatIsRight) {
  const perf::SearchOutcome outcome = search_among({made_up_trial({8, 4, 1, 6}, 2)});
  EXPECT_EQ(outcome.best, 1);
  EXPECT_DOUBLE_EQ(outcome.speed, 2);
  EXPECT_THAT(outcome.wrong, testing::ElementsAre("2"));
}

TEST(Tuning, KeepsTheDefaultUnlessAValueWinsClearlyAndLosesNowhere) {
  EXPECT_EQ(search_among({made_up_trial({1, 0.99, 1, 2})}).best, std::nullopt);
  EXPECT_EQ(search_among({made_up_trial({1, 0.5, 1, 1}), made_up_trial({1, 1.1, 1, 1})}).best, std::nullopt);
  EXPECT_THAT(search_among({made_up_trial({1, 0.5, 1, 1}, 0)}).wrong, testing::ElementsAre("default"));
}

}  // namespace
}  // namespace twill::test
