#include <numeric>
#include <twill/tests/cli/program.hpp>

namespace twill::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

constexpr std::size_t order = 400;

std::vector<double> every(std::size_t step, std::size_t first, const std::vector<double>& numbers) {
  std::vector<double> chosen;
  for (std::size_t i = first; i < numbers.size(); i += step) chosen.push_back(numbers[i]);
  return chosen;
}

double sum_of(const std::vector<double>& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 0.0);
}

class PublicData : public Program {
 protected:
  void SetUp() override {
    const std::filesystem::path data = environment("TWILL_DATA");
    if (!std::filesystem::exists(data / "nanotube-400.mtx"))
      GTEST_SKIP() << "TWILL_DATA names no folder with nanotube-400.mtx";
    std::filesystem::copy_file(data / "nanotube-400.mtx", folder / "h.mtx");
    published = every(2, 1, numbers_in(content_of(data / "nanotube-400-eigenvalues.txt")));
    ASSERT_EQ(published.size(), order);
  }

  std::vector<double> output_of(const std::string& arguments) const {
    const Outcome outcome = twill(arguments + " -o out.txt");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return numbers_in(content_of(folder / "out.txt"));
  }

  std::vector<double> published;
};

TEST_F(PublicData, TheNanotubesSquareHasTheRightTrace) {
  EXPECT_NEAR(sum_of(every(order + 1, 0, output_of("multiply h.mtx h.mtx"))), 73.556140791752, 1e-11);
}

TEST_F(PublicData, TheNanotubeHasItsPublishedSpectrum) {
  const std::string all = std::to_string(ranks);
  for (const std::string& options : {"--tridiagonal divide --grid 1x" + all, "--tridiagonal mrrr --grid " + all + "x1",
                                     std::string("--tridiagonal bisection --block 1")}) {
    EXPECT_THAT(output_of("eig h.mtx --vectors z.npy " + options), Pointwise(DoubleNear(1e-12), published)) << options;
  }
}

TEST_F(PublicData, TheExampleGivesTheNanotubesSpectrumAndDensityMatrix) {
  const Outcome outcome = example("density_matrix", "h.mtx p.txt");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(every(3, 1, numbers_in(outcome.out.substr(outcome.out.find('\n')))),
              Pointwise(DoubleNear(2e-12), published));
  // Its trace counts the electrons, and that of P·H is their energy.
  EXPECT_NEAR(sum_of(every(order + 1, 0, numbers_in(content_of(folder / "p.txt")))), order, 1e-10);
  EXPECT_NEAR(sum_of(every(order + 1, 0, output_of("multiply p.txt h.mtx"))),
              2 * sum_of({published.begin(), published.begin() + order / 2}), 1e-9);
}

}  // namespace
}  // namespace twill::test
