#include <twill/tests/cli/program.hpp>

namespace twill::test {
namespace {

using testing::HasSubstr;
using Info = Program;
using Usage = Program;

TEST_F(Info, DescribesTheBuildAndEveryRank) {
  const nlohmann::json answer = twill("info --json").json();
  for (const char* key : {"version", "backend", "kokkos", "kokkos_kernels", "mpi", "mpi_thread_level"}) {
    EXPECT_NE(answer.at(key).get<std::string>(), "") << key;
  }
  EXPECT_GE(answer.at("simd_width").get<int>(), 1);
  ASSERT_EQ(answer.at("ranks").size(), ranks);
  EXPECT_EQ(answer["ranks"].back().at("rank"), ranks - 1);

  const std::string rank_list = ranks == 1 ? "[0]" : "[0-" + std::to_string(ranks - 1) + ']';
  EXPECT_THAT(twill("info").out, HasSubstr(rank_list + " host " + answer["ranks"][0].at("host").get<std::string>()));
}

TEST_F(Info, WarnsOnlyWhenThreadsShareACore) {
  const nlohmann::json answer = twill("info --json").json();
  const std::string one_core = "taskset -c " + answer["ranks"][0]["cores"][0].dump();
  if (ranks == 1) {
    EXPECT_THAT(twill("info", "OMP_NUM_THREADS=1 " + one_core).err, testing::Not(HasSubstr("share a core")));
  }
  if (ranks > 1 || answer["backend"] != "Serial") {
    EXPECT_THAT(twill("info", "OMP_NUM_THREADS=2 " + one_core).err, HasSubstr("threads share a core"));
  }
}

TEST_F(Usage, IsPrintedOnce) {
  const Outcome help = twill("--help");
  EXPECT_EQ(help.status, 0);
  EXPECT_EQ(lines_starting("Usage:", help.out).size(), 1);
  expect_failure(twill(""), 2, "A command");
  expect_failure(twill("divide"), 2, "divide");
}

}  // namespace
}  // namespace twill::test
