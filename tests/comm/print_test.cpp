#include <sstream>
#include <twill/comm/print.hpp>
#include <twill/tests/support/world.hpp>

namespace twill::test {
namespace {

TEST(MergedPrinting, JoinsEqualLinesUnderTheirRanks) {
  EXPECT_EQ(detail::merge_lines({"up", "up", "up\n", "up", "", "down", "down", "up"}), "[0-3,7] up\n[5-6] down\n");
}

TEST(MergedPrinting, PutsTheRanksAtThePlaceholder) {
  EXPECT_EQ(detail::merge_lines({"even: {ranks} ({ranks})", "odd: {ranks}", "even: {ranks} ({ranks})"}),
            "even: 0,2 (0,2)\nodd: 1\n");
}

TEST(MergedPrinting, KeepsEachRanksOrderAndItsRepeats) {
  EXPECT_EQ(detail::merge_lines({"start\nstep\nstep\nend", "start\nstep\ntrouble\nend"}),
            "[0-1] start\n[0-1] step\n[0] step\n[1] trouble\n[0-1] end\n");
}

TEST(MergedPrinting, PrintsOnceOnRankZero) {
  const Communicator all = world();
  std::ostringstream out;
  print_merged(all, "alive", out);
  const std::string ranks = all.size() == 1 ? "0" : "0-" + std::to_string(all.size() - 1);
  EXPECT_EQ(out.str(), all.rank() == 0 ? "[" + ranks + "] alive\n" : "");
}

}  // namespace
}  // namespace twill::test
