#include <twill/tests/cli/program.hpp>

namespace twill::test {
namespace {

class Multiply : public Program {
 protected:
  void SetUp() override {
    write_file(folder / "a.csv", "1,2,3\n4,5,6\n");
    write_file(folder / "b.txt", "1 0\n0 1\n2 -1\n");
    write_file(folder / "c.csv", "old");
  }

  std::string product(const std::string& arguments, const std::string& output = "c.csv") const {
    const Outcome outcome = twill("multiply " + arguments + " -o " + output);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return content_of(folder / output);
  }
};

TEST_F(Multiply, WritesTheProduct) {
  EXPECT_EQ(product("a.csv b.txt"), "7,-1\n16,-1\n");
  EXPECT_EQ(product("b.txt a.csv --transpose-a --transpose-b"), "7,16\n-1,-1\n");
  product("a.csv a.csv --transpose-b", "c.npy");
  EXPECT_EQ(product("c.npy c.npy", "c.npy").size(), 128 + 4 * sizeof(double));
  EXPECT_EQ(product("b.txt c.npy"), "1220,2912\n2912,6953\n-472,-1129\n");
}

TEST_F(Multiply, MixesRealAndComplexFiles) {
  write_file(folder / "z.mtx", "%%MatrixMarket matrix array complex general\n2 1\n0 1\n1 0\n");
  EXPECT_EQ(product("z.mtx a.csv --transpose-a", "c.mtx"),
            "%%MatrixMarket matrix array complex general\n1 3\n4 1\n5 2\n6 3\n");
}

TEST_F(Multiply, ReportsWhatItWasToldToUse) {
  const std::string column = std::to_string(ranks) + "x1";
  const nlohmann::json answer =
      twill("multiply a.csv b.txt -o c.csv --json --algorithm summa --block 1 --grid " + column).json();
  EXPECT_EQ(answer["method"], "summa");
  EXPECT_EQ(answer["grid"], nlohmann::json({ranks, 1}));
  EXPECT_GT(answer["seconds"].get<double>(), 0);
  EXPECT_EQ(content_of(folder / "c.csv"), "7,-1\n16,-1\n");
  EXPECT_EQ(product("a.csv b.txt --algorithm 2.5d"), "7,-1\n16,-1\n");
  if (ranks == 1 || ranks == 4 || ranks == 9) {
    EXPECT_EQ(product("a.csv b.txt --algorithm cannon"), "7,-1\n16,-1\n");
  } else {
    expect_failure(twill("multiply a.csv b.txt -o c.csv --algorithm cannon"), 2, "square");
  }
}

TEST_F(Multiply, BadInputGetsOneErrorAndLeavesTheOldOutput) {
  write_file(folder / "bad.csv", "1,2\n3,x\n4,5\n");
  write_file(folder / "vast.mtx", "%%MatrixMarket matrix coordinate real general\n1000000 1000000 1\n1 1 1\n");
  for (const auto& bad : std::vector<std::pair<std::string, std::string>>{
           {"a.csv a.csv -o c.csv", "a.csv is 2x3 and a.csv is 2x3"},
           {"a.csv bad.csv -o c.csv", "bad.csv: line 2, column 2: 'x'"},
           {"a.csv absent.npy -o c.csv", "absent.npy: cannot read"},
           {"vast.mtx vast.mtx -o c.csv", "of memory"},
           {"a.csv b.txt -o absent/c.csv", "absent/c.csv: cannot write"},
           {"a.csv b.txt -o c.csv --grid 5x7", "5x7"},
           {"a.csv b.txt -o c.csv --grid 2", "ROWSxCOLUMNS"},
           {"a.csv b.txt -o c.csv --block 0", "--block"},
           {"a.csv b.txt", "--output is required"},
       }) {
    SCOPED_TRACE(bad.first);
    expect_failure(twill("multiply " + bad.first), 2, bad.second);
    EXPECT_EQ(content_of(folder / "c.csv"), "old");
  }
}

TEST_F(Multiply, AFullDiskLeavesTheOldOutput) {
  write_file(folder / "tall.mtx", "%%MatrixMarket matrix coordinate real general\n1700 1 0\n");
  write_file(folder / "c.npy", "old");
  // 20 MB, which leaves room for MPI's shared memory.
  expect_failure(twill("multiply tall.mtx tall.mtx --transpose-b -o c.npy", "ulimit -f 40000 &&"), 1, "cannot write");
  EXPECT_EQ(content_of(folder / "c.npy"), "old");
  EXPECT_THAT(names_in(folder), testing::Each(testing::Not(testing::EndsWith(".part"))));
}

}  // namespace
}  // namespace twill::test
