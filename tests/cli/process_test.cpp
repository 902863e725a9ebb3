#include <cmath>
#include <twill/tests/cli/program.hpp>

namespace twill::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

class ProcessCommand : public Program {
 protected:
  static double wave(int i) { return std::sin(i / 5.0); }

  /// Every fourth row is held out. Of those, one has lost its target.
  void write_survey() const {
    std::string table = "Set;x;y\r\n";
    for (int i = 0; i < 40; ++i) {
      const std::string y = i == 6 ? "n/a" : std::to_string(wave(i) + (i % 3 - 1) / 50.0);
      table += (i % 4 == 2 ? "Test;" : "TRAIN;") + std::to_string(i) + ';' + y + "\r\n";
    }
    write_file(folder / "t.csv", table);
  }
};

TEST_F(ProcessCommand, FitsAndScoresFromOneTableWithNothingGiven) {
  write_survey();
  const Outcome fit = twill("fit t.csv --target y --where set=train -o m --json");
  ASSERT_EQ(fit.status, 0) << fit.err;
  EXPECT_EQ(fit.json().at("points"), 30);
  EXPECT_EQ(fit.json().at("features"), 1);
  EXPECT_EQ(fit.json().at("estimation").at("stop"), "converged");
  EXPECT_GT(fit.json().at("log_likelihood").get<double>(), 30);
  const nlohmann::json parameters = fit.json().at("parameters");
  EXPECT_EQ(twill("info m --json").json().at("parameters"), parameters);

  const Outcome predict = twill("predict m t.csv --where Set=Test -o p.txt --deviation d.txt --json");
  ASSERT_EQ(predict.status, 0) << predict.err;
  std::vector<double> wanted;
  for (int i = 2; i < 40; i += 4) wanted.push_back(wave(i));
  EXPECT_THAT(numbers_in(content_of(folder / "p.txt")), Pointwise(DoubleNear(0.03), wanted));
  EXPECT_THAT(numbers_in(content_of(folder / "d.txt")), Pointwise(DoubleNear(0.01), std::vector<double>(10, 0.022)));
  const nlohmann::json scores = predict.json().at("scores");
  EXPECT_EQ(scores.at("observations"), 9);
  EXPECT_LT(scores.at("crps").get<double>(), scores.at("rmse").get<double>());
}

TEST_F(ProcessCommand, PrintsParametersInTheTablesUnitsAndWhichKernelWon) {
  write_survey();
  const Outcome fit =
      twill("fit t.csv --target y --where 1=TRAIN --standardize --length-scale 0.5 --ridge 0.001 --trend linear -o m");
  EXPECT_THAT(fit.out, HasSubstr("so gaussian won"));
  // Half of the deviation of the training rows' x.
  EXPECT_THAT(twill("info m").out, testing::AllOf(HasSubstr("length scale    5.7783"), HasSubstr("per unit of x")));
}

TEST_F(ProcessCommand, TakesAnglesAndPicksRowsOfAnArray) {
  write_file(
      folder / "t.mtx",
      "%%MatrixMarket matrix array real general\n4 4\n10\n10\n10\n10\n179\n-179\n180\n0\n1\n3\n2.5\n0\n1\n1\n0\n2\n");
  ASSERT_EQ(twill("fit t.mtx --target 3 --where 4=1.0 --sphere 2,1 --kernel gaussian --length-scale 5 --ridge 0.1 -o m")
                .status,
            0);
  const Outcome outcome = twill("predict m t.mtx --where 4=0 -o p.txt --json");
  EXPECT_THAT(numbers_in(content_of(folder / "p.txt")), testing::ElementsAre(DoubleNear(2, 1e-9)));
  EXPECT_NEAR(outcome.json().at("scores").at("mae").get<double>(), 0.5, 1e-9);
  expect_failure(twill("fit t.mtx --target 3 --sphere 1,2 -o m"), 2, "a latitude must lie from -90 to 90");
}

TEST_F(ProcessCommand, TakesNeitherAFilterForASummaryNorAFeatureForTheTarget) {
  write_file(folder / "t.csv", "stat,t,T\nmean,0,1\nmax,0,5\nmean,1,2\nmax,1,6\n");
  ASSERT_EQ(twill("fit t.csv --target T --where stat=mean --kernel gaussian --length-scale 1 --ridge 1 -o m").status,
            0);
  write_file(folder / "new.csv", "key,t\n12345678901234567,0.5\n12345678901234568,7\n");
  EXPECT_FALSE(twill("predict m new.csv --where key=12345678901234567 -o p.txt --json").json().contains("scores"));
  EXPECT_THAT(numbers_in(content_of(folder / "p.txt")), testing::ElementsAre(DoubleNear(1.5, 1e-9)));
  write_file(folder / "new.csv", "dose,t\n1,0.5\n\"1,000\",7\n");
  expect_failure(twill("predict m new.csv --where dose=1 -o p.txt"), 2, "1,000");
}

TEST_F(ProcessCommand, NamesTheCauseOfBadInput) {
  write_survey();
  expect_failure(twill("fit t.csv --target y --where set=1 -o m"), 2,
                 "no row has the value '1'; the first has 'TRAIN'");
  expect_failure(twill("fit t.csv --target y --where x=3 --features x -o m"), 2, "'x' also picks the rows");
  expect_failure(twill("fit t.csv --target y --where set=train --length-scale 1 --anisotropy full -o m"), 2,
                 "leave out one");
  write_file(folder / "new.csv", "depth,width\n11,-0.5\n");
  const std::string old = "predict '" + environment("TWILL_TEST_FOLDER") + "/kernel/version-1.model' new.csv -o p.txt";
  expect_failure(twill(old + " --deviation ./p.txt"), 2, "need a file each");
  expect_failure(twill(old + " --deviation d.txt"), 2, "format version 1");
  EXPECT_EQ(names_in(folder).count("p.txt"), 0);
}

}  // namespace
}  // namespace twill::test
