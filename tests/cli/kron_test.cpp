#include <cstring>
#include <numeric>
#include <twill/tests/cli/program.hpp>

namespace twill::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

template <class Number>
std::string npy_file(const std::string& type, const std::string& shape, const std::vector<Number>& values) {
  std::string header = "{'descr': '" + type + "', 'fortran_order': False, 'shape': (" + shape + "), }";
  header.resize(117, ' ');
  return std::string("\x93NUMPY\1\0\x76\0", 10) + header + '\n' +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number));
}

class Kron : public Program {
 protected:
  void SetUp() override {
    write_file(folder / "lower.csv", "1,0\n1,1\n");
    write_file(folder / "identity.txt", "1 0\n0 1\n");
    write_file(folder / "x.txt", "1\n2\n3\n4\n");
    write_file(folder / "y.txt", "old");
  }

  std::string product(const std::string& arguments, const std::string& output = "y.txt") const {
    const Outcome outcome = twill("kron " + arguments + " -o " + output);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return content_of(folder / output);
  }
};

TEST_F(Kron, MultipliesFromEitherSideAndKeepsTheVectorsShape) {
  EXPECT_EQ(product("lower.csv identity.txt --vector x.txt"), "1\n2\n4\n6\n");
  write_file(folder / "row.csv", "1,2,3,4\n");
  EXPECT_EQ(product("--vector row.csv --transpose lower.csv identity.txt"), "4 6 3 4\n");
  write_file(folder / "two.csv", "first,second\n1,0\n2,0\n3,1\n4,0\n");
  EXPECT_EQ(product("identity.txt lower.csv --vector two.csv --algorithm all-to-all"), "1 0\n3 0\n3 1\n7 1\n");
}

TEST_F(Kron, MixesIntegerSparseComplexAndRectangularFactors) {
  write_file(folder / "integers.npy", npy_file<std::int32_t>("<i4", "3, 2", {1, 2, 3, 4, 5, -6}));
  write_file(folder / "list.npy", npy_file<float>("<f4", "2,", {0.5, 0.25}));
  const std::string y = product("integers.npy list.npy --vector x.txt", "y.npy");
  EXPECT_THAT(y, HasSubstr("'shape': (3,)"));
  std::vector<double> values(3);
  ASSERT_EQ(y.size(), 128 + 3 * sizeof(double));
  std::memcpy(values.data(), y.data() + 128, 3 * sizeof(double));
  EXPECT_THAT(values, ElementsAre(6, 13, -10));

  write_file(folder / "sparse.mtx", "%%MatrixMarket matrix coordinate complex general\n3 4 2\n1 4 0 1\n3 1 2 0\n");
  EXPECT_THAT(product("sparse.mtx --vector y.npy --transpose", "z.mtx"),
              testing::EndsWith("4 1\n-20 0\n0 0\n0 0\n0 6\n"));
}

TEST_F(Kron, RunsOnTheGridThatItIsGiven) {
  std::string ones;
  for (int i = 0; i < 24; ++i) ones += "1\n";
  std::string doubling = "%%MatrixMarket matrix coordinate integer general\n12 12 12\n";
  for (int i = 1; i <= 12; ++i) doubling += std::to_string(i) + ' ' + std::to_string(13 - i) + " 2\n";
  write_file(folder / "ones.txt", ones);
  write_file(folder / "doubling.mtx", doubling);
  const Outcome outcome =
      twill("kron lower.csv doubling.mtx --vector ones.txt -o y.txt --json --grid 1x" + std::to_string(ranks));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.json().at("method"), "ring");
  EXPECT_EQ(outcome.json().at("grid"), nlohmann::json({1, ranks}));
  std::vector<double> expected(12, 2);
  expected.resize(24, 4);
  EXPECT_EQ(numbers_in(content_of(folder / "y.txt")), expected);
}

TEST_F(Kron, RefusesBadInputAndKeepsTheOldOutput) {
  write_file(folder / "tall.mtx", "%%MatrixMarket matrix coordinate real general\n4000000000000 2 1\n1 1 1\n");
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"lower.csv", "x.txt: has 4 entries, but needs 2: the factors' column counts are 2"},
           {"lower.csv lower.csv --grid 5x1", "5x1"},
           {"lower.csv lower.csv --grid 1x", "--grid: '1x'"},
           {"tall.mtx tall.mtx", "the factors' row counts"},
           {"tall.mtx lower.csv", "memory"}}) {
    expect_failure(twill("kron " + arguments + " --vector x.txt -o y.txt"), 2, message);
  }
  EXPECT_EQ(content_of(folder / "y.txt"), "old");
}

TEST_F(Kron, GridFindsTheLeastTraffic) {
  const auto sum = [&](const std::string& search) {
    const auto grid = twill("kron-grid --sizes '20, 36,32,18,24,16' --ranks 4320 --json" + search)
                          .json()
                          .at("grid")
                          .get<std::vector<int>>();
    EXPECT_EQ(std::accumulate(grid.begin(), grid.end(), 1, std::multiplies<>()), 4320);
    return std::accumulate(grid.begin(), grid.end(), 0);
  };
  EXPECT_EQ(sum(""), 25);
  EXPECT_EQ(sum(" --search heuristic"), 35);
  expect_failure(twill("kron-grid --sizes 3,5,7 --ranks 4"), 2, "no grid of 4 ranks divides the sizes 3x5x7");
}

}  // namespace
}  // namespace twill::test
