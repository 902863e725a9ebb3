#include <cmath>
#include <cstring>
#include <twill/tests/cli/program.hpp>

namespace twill::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

class Eig : public Program {
 protected:
  void SetUp() override {
    write_file(folder / "a.csv", "2,1,0\n1,2,0\n0,0,-5\n");
    write_file(folder / "values.txt", "old");
  }

  std::vector<double> numbers(const std::string& file) const { return numbers_in(content_of(folder / file)); }
};

TEST_F(Eig, WritesValuesAndVectors) {
  const Outcome outcome = twill("eig a.csv -o values.txt --vectors z.txt --json");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(numbers("values.txt"), Pointwise(DoubleNear(1e-14), std::vector{-5.0, 1.0, 3.0}));
  const std::vector<double> z = numbers("z.txt");
  ASSERT_EQ(z.size(), 9);
  EXPECT_THAT((std::vector{z[6] * z[6], z[1] * z[4], z[2] * z[5]}),
              Pointwise(DoubleNear(1e-14), std::vector{1.0, -0.5, 0.5}));
  const nlohmann::json answer = outcome.json();
  EXPECT_EQ(answer.at("method"), "divide");
  EXPECT_EQ(answer.at("grid").at(0).get<int>() * answer.at("grid").at(1).get<int>(), ranks);
  EXPECT_GE(answer.at("seconds").get<double>(), answer.at("phase_seconds").at("reduction").get<double>());
}

TEST_F(Eig, TakesTheLowestFewOnAnyGrid) {
  const Outcome outcome =
      twill("eig a.csv -o v.npy --vectors z.txt --first 2 --tridiagonal bisection --block 1 --json --grid " +
            std::to_string(ranks) + "x1");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.json().at("method"), "bisection");
  EXPECT_EQ(numbers("z.txt").size(), 6);
  const std::string file = content_of(folder / "v.npy");
  EXPECT_THAT(file, testing::HasSubstr("'shape': (2,)"));
  std::vector<double> values(2);
  ASSERT_EQ(file.size(), 128 + 2 * sizeof(double));
  std::memcpy(values.data(), &file[128], 2 * sizeof(double));
  EXPECT_THAT(values, Pointwise(DoubleNear(1e-14), std::vector{-5.0, 1.0}));
}

TEST_F(Eig, TakesHermitianMatricesAsMatrixMarketAndNpy) {
  write_file(folder / "h.mtx",
             "%%MatrixMarket matrix coordinate complex hermitian\n2 2 3\n1 1 2 0\n2 1 0 1\n2 2 2 0\n");
  write_file(folder / "unit.csv", "1,0\n0,1\n");
  ASSERT_EQ(twill("multiply h.mtx unit.csv -o h.npy").status, 0);
  const Outcome outcome = twill("eig h.npy -o values.txt --vectors z.mtx --reduction two-stage --json");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.json().at("reduction"), "two-stage");
  EXPECT_THAT(numbers("values.txt"), Pointwise(DoubleNear(1e-14), std::vector{1.0, 3.0}));
  // The first vector is a multiple of (1, -i).
  const std::string file = content_of(folder / "z.mtx");
  const std::vector<double> z = numbers_in(file.substr(file.find('\n')));
  ASSERT_EQ(z.size(), 10);
  EXPECT_THAT((std::vector{z[4], z[5], std::hypot(z[2], z[3])}),
              Pointwise(DoubleNear(1e-14), std::vector{z[3], -z[2], std::sqrt(0.5)}));
}

TEST_F(Eig, TakesAnOverlapAndAnInterval) {
  write_file(folder / "s.csv", "2,0,0\n0,2,0\n0,0,5\n");
  const Outcome outcome = twill("eig a.csv --overlap s.csv --between -2,1 -o values.txt --vectors z.txt --json");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(numbers("values.txt"), Pointwise(DoubleNear(1e-14), std::vector{-1.0, 0.5}));
  EXPECT_NEAR(std::pow(numbers("z.txt").at(4), 2), 0.2, 1e-14);
  EXPECT_EQ(outcome.json().at("count"), 2);

  write_file(folder / "s.csv", "2,0,0\n0,2,0\n0,0,0\n");
  expect_failure(twill("eig a.csv --overlap s.csv -o values.txt"), 2, "s.csv: S is nearly singular: its condition is");
  EXPECT_EQ(twill("eig a.csv --overlap s.csv --overlap-threshold 1e-8 -o values.txt --json").json().at("dropped"), 1);
  EXPECT_THAT(numbers("values.txt"), Pointwise(DoubleNear(1e-14), std::vector{0.5, 1.5}));
  ASSERT_EQ(twill("eig a.csv --between 10,inf -o values.txt --vectors z.npy").status, 0);
  EXPECT_EQ(content_of(folder / "values.txt"), "");
}

TEST_F(Eig, AcceptsAsymmetryFromRounding) {
  write_file(folder / "rounded.csv", "2,1.0000000000000002\n1,2\n");
  EXPECT_EQ(twill("eig rounded.csv -o values.txt").status, 0);
  EXPECT_THAT(numbers("values.txt"), Pointwise(DoubleNear(1e-14), std::vector{1.0, 3.0}));
}

TEST_F(Eig, BadInputIsNamedAndLeavesTheOldOutput) {
  write_file(folder / "wide.csv", "1,2,3\n4,5,6\n");
  write_file(folder / "lower.csv", "1,0,0\n0,1,0\n0,0.5,1\n");
  write_file(folder / "huge.csv", "1\n1e200\n");
  ASSERT_EQ(twill("multiply huge.csv huge.csv --transpose-b -o infinite.npy").status, 0);
  write_file(folder / "complex.mtx", "%%MatrixMarket matrix coordinate complex symmetric\n2 2 1\n2 1 1 2\n");
  write_file(folder / "nan.mtx", "%%MatrixMarket matrix coordinate real symmetric\n5 5 1\n4 4 nan\n");
  for (const auto& bad : std::vector<std::pair<std::string, std::string>>{
           {"wide.csv", "wide.csv: the matrix must be square, and is 2x3"},
           {"lower.csv",
            "lower.csv: the matrix is not symmetric: row 2, column 3 holds 0, but row 3, column 2 holds 0.5"},
           {"infinite.npy", "infinite.npy: every entry must be finite, but row 2, column 2 holds inf"},
           {"nan.mtx", "nan.mtx: line 3, column 3: 'nan' is not a finite number"},
           {"complex.mtx",
            "complex.mtx: the matrix is not Hermitian: row 1, column 2 holds 1+2i, but row 2, column 1 holds 1+2i"},
           {"a.csv --overlap wide.csv", "a.csv is 3x3, but wide.csv is 2x3"},
           {"a.csv --between 2,1", "'2,1' is not LOW,HIGH"},
           {"a.csv --first 4", "a.csv has only 3 eigenvalues"},
           {"a.csv --vectors ./values.txt", "a file each"},
           {"a.csv --vectors nowhere/z.npy", "nowhere/z.npy"}}) {
    SCOPED_TRACE(bad.first);
    expect_failure(twill("eig -o values.txt " + bad.first), 2, bad.second);
    EXPECT_EQ(content_of(folder / "values.txt"), "old");
  }
}

TEST_F(Eig, TheExampleRefusesOneTriangleOfAGeneralFile) {
  write_file(folder / "upper.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 3\n");
  const Outcome outcome = example("density_matrix", "upper.mtx density.txt");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, testing::HasSubstr("upper.mtx: the matrix is not symmetric"));
}

}  // namespace
}  // namespace twill::test
