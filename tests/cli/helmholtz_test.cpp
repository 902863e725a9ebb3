#include <twill/tests/cli/program.hpp>

namespace twill::test {
namespace {

using testing::HasSubstr;

class HelmholtzCommand : public Program {
 protected:
  nlohmann::json answer(const std::string& arguments, int status = 0) const {
    const Outcome outcome = twill("helmholtz --json " + arguments);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return outcome.json();
  }
};

TEST_F(HelmholtzCommand, SolvesDirectlyUnlessSweepsAreGiven) {
  const nlohmann::json direct = answer("--size 30x21 --alpha -7.5");
  EXPECT_EQ(direct["method"], "direct");
  EXPECT_EQ(direct["converged"], true);
  EXPECT_LT(direct["error"], 1e-14);
  EXPECT_EQ(direct["grid"][0].get<int>() * direct["grid"][1].get<int>(), ranks);

  // The one interior point has f = −4 and a centre of −4, so each sweep halves its distance from 1.
  const nlohmann::json jacobi = answer("--size 3x3 --alpha 0 --sweeps 3 --omega .5 --threading multiple");
  EXPECT_EQ(jacobi["method"], "jacobi");
  EXPECT_EQ(jacobi["iterations"], 3);
  EXPECT_DOUBLE_EQ(jacobi["residual"], 0.25 / 9);
  EXPECT_DOUBLE_EQ(jacobi["relative_residual"], 0.25);
  EXPECT_DOUBLE_EQ(jacobi["error"], 0.125 / 9);
  EXPECT_GT(jacobi["gflops"], 0);
}

TEST_F(HelmholtzCommand, ReadsFAndWritesUInTheSameShape) {
  // With spacings of 1 and 2/3, u = (1, 2) gives these two values inside.
  write_file(folder / "f.csv", "9,9,9,9\n9,-3,-12.75,9\n9,9,9,9\n");
  const std::string grid = " --grid 1x" + std::to_string(ranks);
  for (const std::string& way : {std::string("--method cg --tolerance 1e-13"), grid}) {
    EXPECT_FALSE(answer("--rhs f.csv --alpha 1 -o u.txt " + way).contains("error"));
    const std::string u = content_of(folder / "u.txt");
    EXPECT_THAT(numbers_in(u), testing::Pointwise(testing::DoubleNear(1e-12),
                                                  std::vector<double>{0, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 0}));
    EXPECT_THAT(u, testing::StartsWith("0 0 0 0\n"));
  }
}

TEST_F(HelmholtzCommand, TakesMultigridForWhatTheOthersCannotSolve) {
  const nlohmann::json cube = answer("--size 12x9x10 --tolerance 1e-12");
  EXPECT_EQ(cube["method"], "multigrid");
  EXPECT_EQ(cube["shape"], nlohmann::json({12, 9, 10}));
  EXPECT_LT(cube["error"], 1e-12);
  // cos πx·cos πy is an eigenvector, whose eigenvalue is 16 in the place of 2π².
  const nlohmann::json waves = answer("--size 4x4 --boundary periodic");
  EXPECT_NEAR(waves["error"], (M_PI * M_PI / 8 - 1) * 2 / 16, 1e-8);
  EXPECT_EQ(waves["projected"], false);
  const nlohmann::json mixed = answer("--size 40x40 --alpha -1 --boundary Neumann,dirichlet,dirichlet,neumann");
  EXPECT_EQ(mixed["acceleration"], "gmres");
  EXPECT_LT(mixed["error"], 1e-4);
  EXPECT_EQ(answer("--size 30x30 --method multigrid --acceleration none --sweeps 2", 3)["iterations"], 2);
}

TEST_F(HelmholtzCommand, ReadsACoefficientAndSaysWhenFIsProjected) {
  // The one unknown has four faces of 2·1·3/(1 + 3), at a spacing of 1.
  write_file(folder / "f.txt", "0 0 0\n0 -12 0\n0 0 0\n");
  write_file(folder / "k.txt", "3 3 3\n3 1 3\n3 3 3\n");
  answer("--rhs f.txt --coefficient k.txt --tolerance 1e-14 -o u.txt");
  EXPECT_NEAR(numbers_in(content_of(folder / "u.txt")).at(4), 2, 1e-13);
  const Outcome outcome = twill("helmholtz --json --rhs f.txt --boundary neumann");
  EXPECT_EQ(outcome.json()["removed_mean"], -3);
  EXPECT_THAT(outcome.err, HasSubstr("so it was projected"));
}

TEST_F(HelmholtzCommand, ReadsBoxesInEitherOrderAndWritesThem) {
  // With 3x3x4 points the spacings are 1, 1 and 2/3, and u = (1, 2) gives these two values inside.
  for (const bool is_fortran : {false, true}) {
    std::vector<double> f(36);
    f[is_fortran ? 13 : 17] = -4;
    f[is_fortran ? 22 : 18] = -14.75;
    std::string header =
        "{'descr': '<f8', 'shape': (3, 3, 4), 'fortran_order': " + std::string(is_fortran ? "True}" : "False}");
    header.resize(118, ' ');
    write_file(folder / "f.npy", std::string("\x93NUMPY\1\0\x76\0", 10) + header +
                                     std::string(reinterpret_cast<const char*>(f.data()), f.size() * sizeof(double)));
    answer("--rhs f.npy --tolerance 1e-14 -o u.npy --grid 1x1x" + std::to_string(ranks));
    const std::string bytes = content_of(folder / "u.npy");
    EXPECT_THAT(bytes, HasSubstr("'shape': (3, 3, 4)"));
    std::vector<double> u(36);
    bytes.copy(reinterpret_cast<char*>(u.data()), u.size() * sizeof(double), 128);
    std::vector<double> wanted(36);
    wanted[17] = 1;
    wanted[18] = 2;
    EXPECT_THAT(u, testing::Pointwise(testing::DoubleNear(1e-12), wanted));
  }
}

TEST_F(HelmholtzCommand, AToleranceThatIsNotMetGivesStatusThree) {
  EXPECT_EQ(answer("--size 20x20 --alpha 1 --sweeps 5 --tolerance 1e-12 -o u.npy", 3)["converged"], false);
  EXPECT_TRUE(std::filesystem::exists(folder / "u.npy"));
  EXPECT_EQ(answer("--size 20x20 --alpha 1 --sweeps 2 --method cg")["converged"], false) << "none was asked for";
  EXPECT_THAT(twill("helmholtz --size 8x8 --alpha 1 --method jacobi --tolerance 1e-5").out, HasSubstr("\nsweeps "));
}

TEST_F(HelmholtzCommand, SaysWhenUIsFarFromTheSolution) {
  const Outcome early = twill("helmholtz --size 101x101 --alpha 0.0543 --method jacobi --tolerance 1e-5 --json");
  EXPECT_EQ(early.json()["converged"], true);
  EXPECT_GT(early.json()["relative_residual"], 0.9);
  EXPECT_THAT(early.err, HasSubstr("so u may be far from the solution"));
  EXPECT_THAT(twill("helmholtz --size 30 --alpha 0.0543 --method cg --sweeps 5").err, HasSubstr("cg did not converge"));
}

TEST_F(HelmholtzCommand, BadInputGivesOneMessageAndKeepsTheOldOutput) {
  write_file(folder / "u.txt", "old");
  write_file(folder / "nan.txt", "0 0 0\n0 nan 0\n0 0 0\n");
  write_file(folder / "k.txt", "1 1 1\n1 1 -2\n1 1 1\n");
  for (const auto& [arguments, part] : std::vector<std::pair<std::string, std::string>>{
           {"--size 2x9 --alpha 1", "at least 3 points"},
           {"--size 9x9 --alpha 1 --sweeps 1 --omega 1.5", "omega must be above 0 and at most 1"},
           {"--size 9x9 --alpha 0,5", "'0,5' is not a number"},
           {"--rhs nan.txt --alpha 1", "line 2"},
           {"--alpha 1", "--size"},
           {"--size 3x3 --coefficient k.txt", "k must be positive and finite, and is not at point (1, 2)"},
           {"--size 3x4 --coefficient k.txt", "k.txt: is 3x3, but f is 3x4"},
           {"--size 5x5x5", "only a .npy file can hold three dimensions"},
           {"--size 5x5 --boundary neumann --method direct", "use --method multigrid"},
           {"--size 5x5 --boundary neumann,periodic,neumann", "2 axes take 1, 2 or 4"},
           {"--size 900000x900000 --alpha 1 --sweeps 1", "900000x900000 points"},
           {"--size 9x9 --alpha -20 --method cg", "use the direct method"}}) {
    expect_failure(twill("helmholtz -o u.txt " + arguments), 2, part);
  }
  EXPECT_EQ(content_of(folder / "u.txt"), "old");
}

}  // namespace
}  // namespace twill::test
