#include <cmath>
#include <twill/tests/cli/program.hpp>

namespace twill::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

class FitCommand : public Program {
 protected:
  Outcome fit(const std::string& table, const std::string& options) const {
    write_file(folder / "train.csv", table);
    return twill("fit train.csv --kernel matern12 --length-scale 2 -o m " + options);
  }

  Outcome predict(const std::string& table) const {
    write_file(folder / "new.csv", table);
    return twill("predict m new.csv -o p.txt");
  }

  void expect_predictions(const std::string& table, const std::vector<double>& wanted) const {
    const Outcome outcome = predict(table);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(numbers_in(content_of(folder / "p.txt")), Pointwise(DoubleNear(1e-7), wanted));
  }
};

TEST_F(FitCommand, FindsFeaturesByNameInTablesAsSpreadsheetsSaveThem) {
  const Outcome outcome =
      fit("\xEF\xBB\xBFSurvey\r\nsite;\"Load, kN\";x;still\r\n\r\nnorth;1,5;100000000;7\r\n\"south; "
          "far\";4,5;100000002;7\r\n",
          "--target 'load, kn' --ridge 0.5 --standardize --json");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("column 1 has no numbers"));
  EXPECT_EQ(outcome.json().at("method"), "low-rank");
  EXPECT_EQ(outcome.json().at("features"), 2);
  EXPECT_LT(outcome.json().at("residual").get<double>(), 1e-8);

  // The points are one length scale apart, and the weights are opposite.
  const double swing = 1.5 * (1 - 1 / M_E) / (1.5 - 1 / M_E);
  expect_predictions("still,note,X\n7,,100000002\n7,n/a,100000001\n7,?,100000000\n", {3 + swing, 3, 3 - swing});
  expect_failure(predict("still,y\n7,1\n"), 2, "new.csv: has no column for the model's feature 'x'");
}

TEST_F(FitCommand, FindsFeaturesByPositionWithoutHeaders) {
  ASSERT_EQ(fit("a,5,0,1,9\nb,7,3,2,9\nc,-1,1,4,9\n",
                "--target 2 --features 3,4 --ridge 0 --method fused --preconditioner sparse-inverse")
                .status,
            0);
  expect_predictions("?,,3,2,0,more\n?,,0,1,0,more\n", {7, 5});
  expect_predictions("u,v\n1,4\n", {-1});
  expect_failure(predict("a,3,2,9\n"), 2, "it has 4 columns, and the model took columns 3, 4 of 5");
}

TEST_F(FitCommand, FitsAndPredictsWithNestedBases) {
  std::string table;
  std::vector<double> values;
  for (int i = 0; i < 1000; ++i) {
    values.push_back(i % 7);
    table += std::to_string(i) + "e-1," + std::to_string(i % 7) + '\n';
  }
  const Outcome outcome = fit(table, "--target 2 --ridge 0 --method nested --json");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.json().at("method"), "nested");
  EXPECT_GT(outcome.json().at("compression").at("low_rank_blocks").get<int>(), 0);
  // Without a ridge it interpolates.
  ASSERT_EQ(twill("predict m train.csv -o p.txt --method nested").status, 0);
  EXPECT_THAT(numbers_in(content_of(folder / "p.txt")), Pointwise(DoubleNear(1e-5), values));
  expect_failure(fit("1,2,3,4,5\n", "--target 5 --ridge 1 --method nested"), 2, "1 to 3 axes");
}

TEST_F(FitCommand, WarnsOfALostRowAndTakesTheFlagsThatSettleIt) {
  ASSERT_EQ(fit("7,8,9\n0,0,0\n1,0,10\n0,1,1\n1,1,11\n", "--target 3 --header --ridge 1e-9").status, 0);
  EXPECT_THAT(predict("id,8,7\nA1,0,0\n#2,0,1\nA3,1,0\n").err, HasSubstr("new.csv: line 3: looks like a row"));
  EXPECT_THAT(numbers_in(content_of(folder / "p.txt")), Pointwise(DoubleNear(1e-6), {0, 1}));
  EXPECT_EQ(twill("predict m new.csv -o p.txt --no-comments").status, 0);
  EXPECT_THAT(numbers_in(content_of(folder / "p.txt")), Pointwise(DoubleNear(1e-6), {0, 10, 1}));
  expect_failure(twill("fit absent.csv --target y --kernel gaussian --length-scale 1 --ridge 1 -o ''"), 2,
                 "the name of an output file is empty");
}

TEST_F(FitCommand, LeavesTheOldModelWhenItMissesTheTolerance) {
  write_file(folder / "m", "old");
  const Outcome outcome =
      fit("0,1\n1,5\n3,2\n4,9\n", "--target 2 --ridge 1e-3 --preconditioner none --max-iterations 1 --json");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(outcome.json().at("converged"), false);
  EXPECT_THAT(outcome.err, HasSubstr("no model was written"));
  EXPECT_EQ(content_of(folder / "m"), "old");
  expect_failure(predict("1\n"), 2, "m: is not a Twill model");
}

TEST_F(FitCommand, NamesTheCauseOfBadInput) {
  expect_failure(fit("x,y\n1,2\nlow,3\n", "--target y --ridge 1"), 2,
                 "line 3, column 1 ('x'): 'low' is not a finite number");
  expect_failure(fit("x,y\n1,2\n1,3\n", "--target y --ridge 0"), 2, "equal but have different values");
  expect_failure(fit("x,y\n1,2\n", "--target y --features x,y --ridge 1"), 2, "'y' is the target too");
  expect_failure(twill("fit train.csv --target y --kernel gaussian --length-scale 1 --ridge 1 -o ./train.csv"), 2,
                 "would be lost");
  EXPECT_EQ(names_in(folder).count("m"), 0);
}

/// With the UCI and QM7 data that docs/developing.md names.
class PublicRegression : public Program {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(data / "power-plant.txt"))
      GTEST_SKIP() << "TWILL_DATA names no folder with power-plant.txt";
  }

  const std::filesystem::path data = environment("TWILL_DATA");
};

TEST_F(PublicRegression, PowerPlantHasTheErrorsOfDenseCholesky) {
  std::string training;
  std::string test;
  int row = 0;
  for (const std::string& line : lines_starting("", content_of(data / "power-plant.txt")))
    (++row % 10 == 0 ? test : training) += line + '\n';
  write_file(folder / "train.txt", training);
  write_file(folder / "test.txt", test);
  const std::vector<double> cells = numbers_in(test);
  for (const auto& [kernel, wanted] : {std::pair<std::string, double>("matern32", 3.504609635),
                                       std::pair<std::string, double>("gaussian", 3.853611989)}) {
    ASSERT_EQ(
        twill("fit train.txt --target 5 --standardize --length-scale 1 --ridge 0.05 -o m --kernel " + kernel).status,
        0);
    ASSERT_EQ(twill("predict m test.txt -o p.txt").status, 0);
    const std::vector<double> found = numbers_in(content_of(folder / "p.txt"));
    ASSERT_EQ(found.size(), 956);
    double squares = 0;
    for (std::size_t i = 0; i < found.size(); ++i) squares += std::pow(found[i] - cells[5 * i + 4], 2);
    EXPECT_NEAR(std::sqrt(squares / 956), wanted, 1e-7);
  }
}

TEST_F(PublicRegression, MoleculesHaveTheErrorOfDenseCholesky) {
  std::filesystem::copy_file(data / "qm7-energies.txt", folder / "energies.txt");
  const std::string unpack = "tar -xzf '" + (data / "qm7-molecules.tar.gz").string() + "' -C '" + folder.string() + "'";
  ASSERT_EQ(std::system(unpack.c_str()), 0);
  const Outcome outcome = example("molecules", "energies.txt");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  // Ties among the rows' norms move it a little.
  EXPECT_NEAR(std::stod(outcome.out.substr(std::string("mean absolute error").size())), 2.97, 0.03);
}

}  // namespace
}  // namespace twill::test
