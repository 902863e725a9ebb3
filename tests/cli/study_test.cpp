#include <twill/tests/cli/program.hpp>

namespace twill::test {
namespace {

using StudyCommand = Program;

TEST_F(StudyCommand, ChecksEveryCaseAndAppendsToItsCsv) {
  const std::string small =
      "study --quick --size 48 --repeat 1 --platform 'two words' --label 'my idea' --csv s.csv --json";
  const Outcome all = twill(small);
  ASSERT_EQ(all.status, 0) << all.err;
  const nlohmann::json rows = all.json().at("results");
  std::set<std::string> problems;
  for (const nlohmann::json& row : rows) {
    problems.insert(row.at("problem").get<std::string>());
    EXPECT_EQ(row.at("platform"), "two words");
    EXPECT_THAT(row.at("details").get<std::string>(), testing::EndsWith("label=my%20idea"));
    const double work = row.at(row.at("unit") == "GB/s" ? "memory_bytes" : "flops");
    EXPECT_DOUBLE_EQ(row.at("fom").get<double>(), work / row.at("median_seconds").get<double>() / 1e9);
    const bool stops_at_a_tolerance = row.at("algorithm") == "cg" || row.at("algorithm") == "jacobi" ||
                                      row.at("details").get<std::string>().find("iterations") != std::string::npos;
    const bool compresses =
        row.at("algorithm") == "hierarchical" || row.at("algorithm") == "nested" || row.at("application") == "hmat-oss";
    EXPECT_LT(row.at("error").get<double>(), stops_at_a_tolerance || compresses ? 2e-6 : 1e-12);
  }
  EXPECT_THAT(problems,
              testing::IsSupersetOf({"multiply-broadcast-48",  "multiply-panel-48",    "multiply-square-48",
                                     "multiply-tall-1536x3",   "eig-random-48",        "eig-frank-48",
                                     "eig-lowest-48",          "eig-grid-48",          "kron-paper-4x6x4x2x4x2",
                                     "kron-tiny-11",           "kron-large-14x14x14",  "kron-grids-4x6x4x2x4x2",
                                     "kron-ranks-4x6x4x2x4x2", "helmholtz-jacobi-48",  "helmholtz-styles-48",
                                     "helmholtz-solve-48",     "halo-2d-48",           "halo-3d-13",
                                     "kernel-fused-48",        "kernel-stored-48",     "kernel-fit-48",
                                     "kernel-source-2d-48",    "kernel-source-10d-48", "kernel-sphere-48"}));
  EXPECT_THAT(problems, testing::IsSupersetOf({"hierarchical-build-48", "hierarchical-product-48",
                                               "hierarchical-source-48", "hierarchical-crossover-8d-48", "cholesky-48",
                                               "triangular-solve-48", "eig-values-48", "eig-generalized-48",
                                               "eig-hermitian-48", "hierarchical-solve-48", "hierarchical-fit-48",
                                               "nested-products-2d-48", "nested-products-3d-48", "nested-fit-48"}));

  EXPECT_THAT(problems, testing::IsSupersetOf({"helmholtz-direct-48", "helmholtz-smooth-2d-48",
                                               "helmholtz-smooth-3d-13", "helmholtz-jumps-3d-13"}));

  EXPECT_EQ(twill("study --quick --size 48 --list --json").json().at("cases").get<std::set<std::string>>(), problems);

  const std::string first = content_of(folder / "s.csv");
  const nlohmann::json more = twill(small + " --only multiply-sq --precision single").json().at("results");
  EXPECT_EQ(more.back().at("problem"), "multiply-square-48");
  EXPECT_EQ(more.back().at("precision"), "single");
  const std::string both = content_of(folder / "s.csv");
  EXPECT_THAT(both, testing::StartsWith(first));
  EXPECT_EQ(lines_starting("problem,application,platform,fom,date,", both).size(), 1);
  EXPECT_EQ(lines_starting("", both).size(), 1 + rows.size() + more.size());
}

TEST_F(StudyCommand, ProfilesTwillsRowsAsTheDescribedMachine) {
  write_file(folder / "card.txt",
             "twill_machine = 1\nname = My card\njacobi_sweeps = 5\nlaunch_seconds = 4e-6\nwait_seconds = 1e-5\n"
             "flops_per_second = 1e12\ngemm_flops_per_second = 2e12\nmemory_bytes_per_second = 1e11\n"
             "link_bytes_per_second = 1e10\n");
  const Outcome outcome = twill("study --quick --size 48 --repeat 1 --only helmholtz-jacobi --profile --csv s.csv",
                                "TWILL_MACHINE=card.txt");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, testing::HasSubstr("counted as My card: "));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("twill::stencil::jacobi .* of the work, +40 launches"));
  const std::string rows = content_of(folder / "s.csv");
  EXPECT_THAT(
      lines_starting("helmholtz-jacobi-48,twill,", rows),
      testing::ElementsAre(testing::ContainsRegex("launches=[0-9]+ host_waits=[0-9]+ device_host_bytes=[0-9]+ "
                                                  "filled=[0-9.]+ model_launch_seconds=4e-06 .*machine=My%20card")));
  EXPECT_THAT(lines_starting("helmholtz-jacobi-48,plain-sweep,", rows),
              testing::Each(testing::Not(testing::HasSubstr("launches"))));
}

TEST_F(StudyCommand, TunesAndWritesAFileThatItCanRead) {
  write_file(folder / "start.txt",
             "twill_machine = 1\nworkers = 3\nflops_per_second = 1e10\ngemm_flops_per_second = 1e10\n"
             "memory_bytes_per_second = 1e10\n");
  const Outcome outcome =
      twill("study --tune --quick --size 40 --repeat 1 --only kernel --platform 'box #1' -o t.txt --json",
            "TWILL_MACHINE=start.txt");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.json().at("machine").at("workers"), 3);
  EXPECT_TRUE(outcome.json().at("wrong").empty());
  EXPECT_EQ(twill("info --json", "TWILL_MACHINE=t.txt").json().at("machine"), "box  1, from t.txt");
}

TEST_F(StudyCommand, RefusesABadMachineOrTuning) {
  write_file(folder / "bad.txt", "twill_machine = 1\njacobi_sweeps = 17\n");
  expect_failure(twill("info", "TWILL_MACHINE=bad.txt"), 2, "TWILL_MACHINE: bad.txt: line 2: jacobi_sweeps must be");
  expect_failure(twill("study --tune"), 2, "--output");
  expect_failure(twill("study --tune --only nothing -o bad.txt"), 2, "jacobi_sweeps");
  EXPECT_THAT(content_of(folder / "bad.txt"), testing::HasSubstr("17"));
}

TEST_F(StudyCommand, RefusesBadOptionsBeforeItMeasures) {
  write_file(folder / "mine.csv", "a,b\n1,2\n");
  expect_failure(twill("study --csv mine.csv"), 2, "mine.csv: line 1");
  EXPECT_EQ(content_of(folder / "mine.csv"), "a,b\n1,2\n");
  expect_failure(twill("study --only nothing"), 2, "multiply-square");
  expect_failure(twill("study --platform =1+1"), 2, "formula");
  expect_failure(twill("study --size -4"), 2, "--size");
}

}  // namespace
}  // namespace twill::test
