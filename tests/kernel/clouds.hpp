#pragma once

#include <twill/tests/kernel/reference.hpp>

// Sets of points that trouble a hierarchical matrix.
namespace twill::test {

enum class Shape { uniform, clustered, gridded, repeated, line, equal, sphere, outliers };

inline Cloud cloud_of(Shape shape, Index count, Index axes, std::uint64_t seed) {
  Cloud cloud = random_cloud(count, axes, seed);
  const Cloud anchors = random_cloud(std::max<Index>(count / 8, 6), axes, seed + 1);
  const auto side = static_cast<Index>(std::ceil(std::pow(static_cast<double>(count), 1 / static_cast<double>(axes))));
  Dice dice(seed);
  for (Index i = 0; i < count; ++i) {
    const Index blob = dice.between(0, 5);
    // Half of the repeats fall on six of the anchors.
    const Index anchor = dice.coin() ? blob : dice.between(0, static_cast<Index>(anchors.size()) - 1);
    for (Index axis = 0, rest = i; axis < axes; ++axis, rest /= side) {
      double& x = cloud[i][axis];
      if (shape == Shape::clustered) x = anchors[blob][axis] + std::pow(x - 0.5, 3) * std::pow(0.2, blob);
      if (shape == Shape::gridded) x = static_cast<double>(rest % side) / static_cast<double>(side);
      if (shape == Shape::repeated) x = anchors[anchor][axis];
      if (shape == Shape::line) x = axis == 1 ? 0.5 : cloud[i][0];
      if (shape == Shape::equal) x = 0.25;
      // Round the origin, with a few far away on both sides, and two of those close together.
      if (shape == Shape::outliers) x = i > 4 ? x - 0.5 : i < 2 ? 1000 + x / 8 : std::pow(-1e7, i) * x;
      if (shape == Shape::sphere) x -= 0.5;
    }
    const double radius = std::sqrt(std::inner_product(cloud[i].begin(), cloud[i].end(), cloud[i].begin(), 0.0));
    for (double& x : cloud[i]) x = static_cast<float>(shape == Shape::sphere ? x / radius / 2 : x);
  }
  return cloud;
}

inline KernelMatrixOptions compressing(std::optional<double> tolerance, int leaf_size = 16) {
  KernelMatrixOptions options{KernelMethod::hierarchical};
  options.hierarchical.tolerance = tolerance;
  options.hierarchical.leaf_size = leaf_size;
  return options;
}

inline KernelMatrixOptions nesting(std::optional<double> tolerance, int leaf_size = 16) {
  KernelMatrixOptions options{KernelMethod::nested};
  options.hierarchical.tolerance = tolerance;
  options.hierarchical.nested_leaf_size = leaf_size;
  return options;
}

}  // namespace twill::test
