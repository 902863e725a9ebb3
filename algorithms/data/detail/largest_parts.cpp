#include <twill/algorithms/data/detail/largest_parts.hpp>
#include <twill/algorithms/data/workspace.hpp>
#include <twill/comm/reduce.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/lanes.hpp>

namespace twill::detail {
namespace {

/// Adding another keeps the larger, element by element.
template <class T>
struct alignas(sizeof(Pack<T>) < 8 ? 8 : sizeof(Pack<T>)) RunningLargest {
  Pack<T> sizes = {};

  KOKKOS_FORCEINLINE_FUNCTION void operator+=(const RunningLargest& other) { sizes = max(sizes, other.sizes); }
};

/// An item is a chunk of one column, whose real and imaginary parts count alike.
template <class T>
struct FindLargestParts {
  const T* parts;
  Index rows;
  Index leading;
  Index height;
  T infinity;
  double* largest;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<T>& lanes, Index item) const {
    constexpr Index width = Pack<T>::width;
    const Index column = item / divide_up(rows, height);
    const Index first = item % divide_up(rows, height) * height;
    const Index count = smaller(height, rows - first);
    const T* const own = parts + column * leading + first;
    const auto found =
        lanes.template sum<RunningLargest<T>>(divide_up(count, width), [&](Index i, RunningLargest<T>& most) {
          const Pack<T> sizes = abs(Pack<T>::load(own + i * width, count - i * width));
          most += {select(sizes <= infinity, sizes, infinity)};
        });
    lanes.once([&] {
      double size = 0;
      for (int element = 0; element < width; ++element)
        size = found.sizes[element] > size ? found.sizes[element] : size;
      Kokkos::atomic_fetch_max(largest + column, size);
    });
  }
};

template <class T>
Index all_columns(const std::vector<Vector<const T>>& vectors) {
  Index count = 0;
  for (const Vector<const T>& vector : vectors) count += vector.columns();
  return count;
}

}  // namespace

template <class T>
LargestParts::LargestParts(const std::vector<Vector<const T>>& vectors)
    : count_(all_columns(vectors)), parts_(shared_workspaces(vectors.front().distribution().communicator()), count_) {
  using Part = Real<T>;
  constexpr Index parts_each = is_complex<T> ? 2 : 1;
  const Machine here = machine();
  scale(LocalMatrix<double>(parts_.device(), count_, 1), 0);
  double* largest = parts_.device();
  for (const Vector<const T>& vector : vectors) {
    const Index rows = parts_each * row_count(vector.local());
    const Index warps = here.concurrent_teams * Machine::team_width / here.lanes;
    const Index height = std::max({divide_up(rows, warps * 64) * 64, Machine::run_length, Index{8} * here.lanes});
    const Index items = divide_up(rows, height) * vector.columns();
    describe_launch([&] {
      return LaunchWork{static_cast<double>(items * here.lanes),
                        static_cast<double>(vector.local().size() * sizeof(T))};
    });
    for_each_on_lanes<Part>("twill::data::largest", items,
                            FindLargestParts<Part>{reinterpret_cast<const Part*>(vector.local().data()), rows,
                                                   parts_each * leading_dimension(vector.local()), height,
                                                   std::numeric_limits<Part>::infinity(), largest});
    largest += vector.columns();
  }
  begin_reduce(vectors.front().distribution().communicator(), buffer_at(parts_.device(), count_, place_of<MemorySpace>),
               Number::float64, Reduction::max, every_rank)
      .finish();
  parts_.begin_download();
}

std::vector<double> LargestParts::values() const {
  if (!std::exchange(has_arrived_, true)) finish_kernels();
  return {parts_.host(), parts_.host() + count_};
}

#define TWILL_INSTANTIATE(T) template LargestParts::LargestParts(const std::vector<Vector<const T>>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail
