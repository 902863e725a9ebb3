#include <twill/tests/cli/program.hpp>

namespace twill::test {
namespace {

class Solve : public Program {
 protected:
  void SetUp() override {
    write_file(folder / "a.csv", "4,2,0\n2,5,2\n0,2,10\n");
    write_file(folder / "b.csv", "8,4\n18,2\n34,0\n");
    write_file(folder / "x.txt", "old");
  }
};

TEST_F(Solve, WritesAColumnForEachRightHandSide) {
  const Outcome outcome = twill("solve a.csv b.csv -o x.txt --block 1 --json");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(numbers_in(content_of(folder / "x.txt")),
              testing::Pointwise(testing::DoubleNear(1e-14), std::vector{1.0, 1.0, 2.0, 0.0, 3.0, 0.0}));
  EXPECT_EQ(outcome.json().at("shape"), nlohmann::json({3, 2}));
}

TEST_F(Solve, TakesAHermitianMatrix) {
  write_file(folder / "h.mtx",
             "%%MatrixMarket matrix coordinate complex hermitian\n2 2 3\n1 1 1 0\n2 1 0 1\n2 2 2 0\n");
  write_file(folder / "e.txt", "1\n0\n");
  ASSERT_EQ(twill("solve h.mtx e.txt -o x.mtx").status, 0);
  const std::string file = content_of(folder / "x.mtx");
  EXPECT_THAT(numbers_in(file.substr(file.find('\n'))), testing::ElementsAre(2, 1, 2, 0, 0, -1));
}

TEST_F(Solve, BadInputIsNamedAndLeavesTheOldOutput) {
  write_file(folder / "indefinite.csv", "1,2,0\n2,1,0\n0,0,1\n");
  write_file(folder / "lower.csv", "1,0,0\n0,1,0\n0,0.5,1\n");
  write_file(folder / "row.csv", "1,2,3\n");
  for (const auto& bad : std::vector<std::pair<std::string, std::string>>{
           {"indefinite.csv b.csv",
            "indefinite.csv: the matrix is not positive definite: its leading minor of order 2"},
           {"lower.csv b.csv", "lower.csv: the matrix is not symmetric"},
           {"a.csv row.csv", "a.csv is 3x3, but row.csv is 1x3"},
           {"b.csv a.csv", "b.csv: the matrix must be square"}}) {
    SCOPED_TRACE(bad.first);
    expect_failure(twill("solve -o x.txt " + bad.first), 2, bad.second);
    EXPECT_EQ(content_of(folder / "x.txt"), "old");
  }
}

}  // namespace
}  // namespace twill::test
