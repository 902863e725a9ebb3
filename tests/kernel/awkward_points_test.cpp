#include <twill/algorithms/kernel/detail/matrix_state.hpp>
#include <twill/algorithms/kernel/detail/probe.hpp>
#include <twill/perf/allocation_meter.hpp>
#include <twill/tests/kernel/clouds.hpp>

namespace twill::test {
namespace {

TEST(AwkwardPoints, FarOutliersLeaveTheCompressionAsItWas) {
  Cloud cloud = random_cloud(detail::imitates_gpu ? 300 : 2000, 2, 1);
  const auto share = [&] { return matrix_of(cloud, Matern32{0.05}, 0.01, compressing(1e-4)).compression(); };
  const Compression usual = share();
  cloud[77][0] = 1e20;
  cloud[99][1] = -1e300;
  for (std::size_t i = 0; i < cloud.size(); i += 10) cloud[i][1] = 9e36;
  const Compression found = share();
  EXPECT_LT(found.share, 1.3 * usual.share);
  EXPECT_LT(found.error, 1e-3);
}

TEST(AwkwardPoints, ManyEqualOnesDoNotPassForALowRank) {
  Cloud cloud = random_cloud(30000, 2, 1);
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    if (i % 10 != 0) cloud[i] = {0.5, 0.5};
  }
  const auto is_low_rank = [&](const Kernel<double>& kernel) {
    const KernelMatrix<double> matrix = matrix_of(cloud, kernel, 0.01, {});
    const detail::kernel::Decay decay =
        detail::kernel::probe_decay(detail::kernel::KernelMatrixState<double>::of(matrix).system, 1e-10, 1000);
    return decay.is_complete && decay.rank < 1000;
  };
  EXPECT_FALSE(is_low_rank(Matern32{0.05}));
  EXPECT_TRUE(is_low_rank(Gaussian{5}));
}

TEST(AwkwardPoints, ManyTargetsOfFewSourcesTakeMemoryInProportion) {
  const Communicator ranks = world();
  const Index count = detail::imitates_gpu ? 4000 : 100000;
  const Vector<double> targets = random_vector<double>({ranks, count}, 2, 1);
  const Vector<double> sources = random_vector<double>({ranks, 40}, 2, 2);
  const KernelMatrix<double> matrix(ranks, targets.local(), sources.local(), Gaussian{1});
  const Vector<double> x = random_vector<double>(matrix.domain(), 1, 3);
  const Vector<double> y(matrix.range());
  const perf::AllocationMeter meter;
  matrix.apply(1, x, 0, y);
  EXPECT_LT(meter.peak_bytes(), 4 * count * Index{sizeof(double)});
}

}  // namespace
}  // namespace twill::test
