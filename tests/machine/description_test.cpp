#include <twill/algorithms/data/vector.hpp>
#include <twill/comm/checks.hpp>
#include <twill/tests/kernel/reference.hpp>
#include <twill/tests/support/machines.hpp>
#include <twill/tests/support/shared_folder.hpp>

namespace twill::test {
namespace {

using Key = detail::MachineKey;

class MachineFile : public InSharedFolder {
 protected:
  detail::MachineDescription read(const std::string& content) const {
    const std::string own = folder / ("machine-" + std::to_string(ranks.rank()));
    write_file(own, content);
    return detail::read_machine_description(own);
  }
};

TEST_F(MachineFile, GivesTheSameHoweverItWasSaved) {
  for (const char* content :
       {"twill_machine = 1\nname = My card\nworkers = 12\nlaunch_seconds = 2.5e-6\n",
        "\xEF\xBB\xBFtwill_machine = 1\r\nname = My card\r\nworkers = 12\r\nlaunch_seconds = 2.5e-6",
        "twill_machine\xC2\xA0=1\rname=My card\rworkers=12\rlaunch_seconds=0.0000025\r",
        "# A note\n\n TWILL_MACHINE\t= 1 # first\nLaunch_Seconds = 2.5E-06 \n\tworkers = 12.0\nname = My card # "
        "mine\n"}) {
    const detail::MachineDescription found = read(content);
    EXPECT_EQ(detail::machine_file_text(found),
              "twill_machine = 1\nname = My card\nworkers = 12\nlaunch_seconds = 2.5e-06\n");
    EXPECT_EQ(found[Key::workers], 12);
    EXPECT_EQ(found[Key::launch_seconds], 2.5e-6);
  }
}

TEST_F(MachineFile, NamesTheLineAndTheCauseOfAFault) {
  const std::string start = "twill_machine = 1\n";
  const std::vector<std::pair<std::string, const char*>> faults{
      {"", "is empty"},
      {"workers = 2\n", "line 1: a machine description starts with 'twill_machine = 1', not with 'workers = 2'"},
      {"twill_machine = 2\n", "has version '2', and this Twill reads only 1"},
      {std::string("\xFF\xFEt\0w\0", 6), "is not UTF-8"},
      {std::string(70000, '#'), "too long"},
      {start + "workers 2\n", "line 2: 'workers 2' is not of the form"},
      {start + "\nworker = 2\n", "line 3: there is no key 'worker'"},
      {start + "workers = 2\nworkers = 2\n", "workers is given twice"},
      {start + start, "a second description"},
      {start + "workers = 0\n", "workers must be a whole number from 1 to 1024, and is '0'"},
      {start + "workers = 2.5\n", "whole number"},
      {start + "workers =\n", "and is ''"},
      {start + "launch_seconds = 0,5\n", "and is '0,5'"},
      {start + "launch_seconds = nan\n", "and is 'nan'"},
      {start + "cache_bytes = 50 MB\n", "and is '50 MB'"},
      {start + (Machine::team_width > 1 ? "lanes = 1\n" : "lanes = 32\n"), "line 2: describes a"}};
  for (const auto& fault : faults) EXPECT_ERROR(read(fault.first), fault.second);
  EXPECT_ERROR(detail::read_machine_description(folder / "absent"), "absent: No such file");
  EXPECT_ERROR(detail::read_machine_description(folder), "Is a directory");
}

TEST_F(MachineFile, ReplacesOnlyWhatItGives) {
  const Machine detected = machine();
  {
    const detail::ScopedMachine scope(read("twill_machine = 1\nworkers = 5\nwait_seconds = 0.25\njacobi_sweeps = 3\n"));
    EXPECT_EQ(machine().workers, 5);
    EXPECT_EQ(machine().wait_seconds, 0.25);
    EXPECT_EQ(machine().cache_bytes, detected.cache_bytes);
    EXPECT_EQ(detail::tuned(Key::jacobi_sweeps, 9), 3);
    EXPECT_EQ(detail::tuned(Key::jacobi_tile_rows, 9), 9);
  }
  EXPECT_EQ(machine().workers, detected.workers);
}

TEST_F(MachineFile, MustBeTheSameOnEveryRank) {
  if (ranks.size() == 1) return;
  const Distribution rows(ranks, 4);
  const detail::ScopedMachine scope(read("twill_machine = 1\njacobi_sweeps = " + std::to_string(1 + ranks.rank())));
  EXPECT_ERROR(Vector<double>{rows}, "ranks disagree on the checksum of TWILL_MACHINE");
}

TEST(MachineCosts, DecideTheAutomaticChoice) {
  const auto preconditioner_if_own_flops_take = [](double seconds) {
    detail::MachineDescription description;
    description[Key::flops_per_second] = 1 / seconds;
    description[Key::gemm_flops_per_second] = 1e10;
    description[Key::memory_bytes_per_second] = 1e11;
    description[Key::launch_seconds] = description[Key::wait_seconds] = 1e-9;
    const detail::ScopedMachine scope(description);
    const KernelMatrix<double> k = matrix_of(random_cloud(530, 2, 1), Matern12{0.05}, 1e-3, {KernelMethod::stored});
    return solved(k, random_numbers(530, 2)).report.preconditioner;
  };
  // Gemm makes the one, and kernels of Twill's own the other.
  EXPECT_EQ(preconditioner_if_own_flops_take(1e-6), KernelPreconditioner::pivoted_cholesky);
  EXPECT_EQ(preconditioner_if_own_flops_take(1e-14), KernelPreconditioner::sparse_inverse);
}

TEST(ShippedMachines, DescribeTheirCards) {
  if (Machine::team_width == 1) {
    EXPECT_ERROR(shipped_machine("h100"), "describes a device with 32 lanes");
    return;
  }
  for (const auto& [name, multiprocessors] :
       {std::pair("a100", 108), std::pair("h100", 132), std::pair("mi250x", 110)}) {
    const detail::ScopedMachine scope(shipped_machine(name));
    EXPECT_EQ(machine().filling_lanes(), multiprocessors * 512);
    EXPECT_EQ(detail::lanes_in(detail::LaunchUnit::team), 256);
  }
}

}  // namespace
}  // namespace twill::test
