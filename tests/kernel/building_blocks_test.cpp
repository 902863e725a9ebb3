#include <algorithm>
#include <twill/algorithms/data/detail/dyadic_grid.hpp>
#include <twill/algorithms/data/detail/neighbours.hpp>
#include <twill/tests/kernel/clouds.hpp>

namespace twill::test {
namespace {

TEST(Sort, IsStable) {
  for (const Index count : {0, 1, 2, 77, 2500}) {
    Dice dice(count);
    std::vector<detail::Keyed> items;
    for (Index i = 0; i < count; ++i) items.push_back({static_cast<std::uint64_t>(dice.between(0, 200)) << 56U, i});
    const auto on_device = detail::allocate<detail::Array<detail::Keyed>>("items", count);
    detail::copy_across(on_device, Kokkos::View<detail::Keyed*, Kokkos::HostSpace>(items.data(), count));
    const std::vector<detail::Keyed> sorted = detail::downloaded(detail::sorted_by_key(on_device));
    std::stable_sort(items.begin(), items.end(), [](const auto& a, const auto& b) { return a.key < b.key; });
    EXPECT_TRUE(std::equal(items.begin(), items.end(), sorted.begin(), sorted.end(),
                           [](const auto& a, const auto& b) { return a.index == b.index; }));
  }
}

unsigned reversed_bits(unsigned place) {
  unsigned reversed = 0;
  for (int bit = 0; bit < 16; ++bit, place /= 2) reversed = 2 * reversed + place % 2;
  return reversed;
}

/// In long double, whose range has room for every quotient.
bool share_a_cell(double x, double y, int exponent) {
  return std::floor(std::ldexp(static_cast<long double>(x), -exponent)) ==
         std::floor(std::ldexp(static_cast<long double>(y), -exponent));
}

TEST(DyadicGrid, FindsTheLeastCellOfTwoCoordinates) {
  Numbers values{0, 0.5, 0.75, 1, std::nextafter(1, 2), 3, 1e-300, 5e-324, 1e-310, 1e300};
  for (const double x : random_numbers(10, 1)) values.push_back(std::abs(x));
  for (const double sign : {1, -1}) {
    for (const double a : values) {
      for (const double b : values) {
        const double x = sign * a;
        const double y = sign * b;
        const int level = detail::shared_level(x, y, 3);
        if (x == y || (x < 0) != (y < 0)) {
          EXPECT_EQ(level, x == y ? detail::point_level : detail::sign_level);
          continue;
        }
        EXPECT_TRUE(share_a_cell(x, y, level + 3) && !share_a_cell(x, y, level + 2)) << x << " and " << y;
        if (std::abs(level) > 1000) continue;
        const long double cells = std::floor(std::ldexp(static_cast<long double>(x), -level));
        EXPECT_EQ(detail::cell_corner(x, level), std::ldexp(cells, level)) << x << " at level " << level;
      }
    }
  }
}

detail::Stretch<double> stretch_for(const Distribution& rows, const Cloud& cloud, const std::vector<double>& lengths) {
  return detail::stretch_of(
      detail::SpreadPoints<double>("test", "points", rows.communicator(), points_of(rows, cloud).local()), lengths);
}

Cloud whole_curve(const detail::Stretch<double>& stretch) {
  const HostMatrix<double> at = on_host(stretch.points.everywhere().matrix());
  Cloud cloud(at.extent(0), Coordinates(at.extent(1)));
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    for (std::size_t axis = 0; axis < cloud[i].size(); ++axis) cloud[i][axis] = at(i, axis);
  }
  return cloud;
}

TEST(Stretch, IsAnEvenShareOfOneCurveWhateverTheRanks) {
  const Index count = 3000;
  for (const Shape shape : {Shape::uniform, Shape::repeated, Shape::equal, Shape::outliers}) {
    const Cloud cloud = cloud_of(shape, count, 2, 1);
    const detail::Stretch<double> stretch = stretch_for(lopsided(world(), count), cloud, {1, 4});
    EXPECT_NEAR(static_cast<double>(stretch.points.own().count * world().size()), count, 0.15 * count);

    Cloud wanted = cloud;
    const int shifts[] = {0, 2};
    std::stable_sort(wanted.begin(), wanted.end(), [&](const Coordinates& a, const Coordinates& b) {
      return detail::meeting_of(Point<double>(a.data(), 1, 2), Point<double>(b.data(), 1, 2), shifts).is_before;
    });
    EXPECT_TRUE(whole_curve(stretch) == wanted) << "shape " << static_cast<int>(shape);
  }
}

TEST(Neighbours, AreTheNearestOfTheEarlierPoints) {
  const int wanted = 7;
  for (const int count : {1, 5, 333}) {
    const detail::Stretch<double> stretch =
        stretch_for(lopsided(world(), count), random_cloud(count, 3, 1), {1, 2, 0.5});
    const Cloud at = whole_curve(stretch);
    const auto lists = detail::earlier_neighbours(stretch, {1, 2, 0.5}, wanted);
    const std::vector<int> found = detail::downloaded(lists.points);
    const std::vector<int> sizes = detail::downloaded(lists.sizes);

    for (Index row = 0; row < stretch.points.own().count; ++row) {
      const auto self = static_cast<int>(stretch.points.first() + row);
      const auto distance = [&](int i) {
        return std::hypot(at[i][0] - at[self][0], (at[i][1] - at[self][1]) / 2, (at[i][2] - at[self][2]) * 2);
      };
      std::vector<int> earlier;
      for (int i = 0; i < count; ++i) {
        if (reversed_bits(i) < reversed_bits(self)) earlier.push_back(i);
      }
      std::sort(earlier.begin(), earlier.end(), [&](int a, int b) { return distance(a) < distance(b); });
      earlier.resize(std::min<std::size_t>(earlier.size(), wanted));
      const int* list = &found[row * (wanted + 1)];
      EXPECT_THAT(std::vector<int>(list, list + sizes[row] - 1), testing::UnorderedElementsAreArray(earlier));
      EXPECT_EQ(list[sizes[row] - 1], self);
    }
  }
}

}  // namespace
}  // namespace twill::test
