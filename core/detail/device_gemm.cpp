#include <mutex>
#include <twill/core/detail/device_gemm.hpp>
#include <twill/core/detail/device_gemm_kernels.hpp>
#include <twill/core/detail/growing_buffer.hpp>

namespace twill::detail {
namespace {

/// Kept until Kokkos ends, since an allocation would wait for the device. Kernels run in order, so a call may reuse
/// it as soon as the last has launched its own.
struct GemmScratch {
  std::mutex in_use;
  GrowingBuffer<char> turned_panel;
  GrowingBuffer<char> slice_sums;

  GemmScratch() {
    Kokkos::push_finalize_hook([this] { turned_panel = slice_sums = {}; });
  }
};

GemmScratch& gemm_scratch() {
  // Never destroyed, since an application may end Kokkos from a static object's destructor.
  static auto* const scratch = new GemmScratch;
  return *scratch;
}

template <class T>
T* room_in(GrowingBuffer<char>& buffer, Index count) {
  return reinterpret_cast<T*>(buffer.at_least("twill::core::gemm_scratch", count * Index{sizeof(T)}));
}

template <class T, LanesAlong Along, int Columns>
void launch_gemm_tiles(const GemmWork<T>& work) {
  const Machine here = machine();
  const Index lanes = here.lanes;
  GemmTiles<T, Along, Columns> kernel{work, Along == LanesAlong::rows ? lanes : 1};
  const Index tiles = kernel.row_tiles() * kernel.column_tiles();
  // Each lane should sum enough to repay its stores.
  const Index busy_warps = std::max<Index>(64, here.filling_lanes() / lanes);
  const Index least_depth = Along == LanesAlong::rows ? 64 : 16 * lanes;
  constexpr Index most_slices = 512;
  const Index wanted =
      std::clamp<Index>(std::min(divide_up(busy_warps, tiles), work.depth / least_depth), 1, most_slices);
  kernel.work.slice_depth = divide_up(work.depth, wanted);
  const Index slices = divide_up(work.depth, kernel.work.slice_depth);
  const Index entries = work.x.rows * work.y.rows;
  if (slices > 1) kernel.work.slice_sums = room_in<T>(gemm_scratch().slice_sums, slices * entries);
  describe_launch([&] {
    return LaunchWork{static_cast<double>(tiles * slices * lanes),
                      sizeof(T) * static_cast<double>(entries + (work.x.rows + work.y.rows) * work.depth),
                      (is_complex<T> ? 8 : 2) * static_cast<double>(entries) * static_cast<double>(work.depth)};
  });
  for_each_on_lanes<Real<T>>("twill::core::gemm", tiles * slices, kernel);
  if (slices > 1) for_each_index("twill::core::add_gemm_slices", entries, AddGemmSlices<T>{kernel.work, slices});
}

template <LanesAlong Along, class T>
void multiply_along(const GemmWork<T>& work) {
  constexpr int columns = Along == LanesAlong::rows && !is_complex<T> ? 8 : 4;
  work.y.rows == 1 ? launch_gemm_tiles<T, Along, 1>(work) : launch_gemm_tiles<T, Along, columns>(work);
}

template <class T>
bool fills_lanes(const GemmFactor<T>& factor) {
  return factor.rows >= 2 * Index{machine().lanes};
}

/// Lanes along the depth load each entry for only four products. Where it has many more, turning X first pays.
template <class T>
void multiply_turned(const GemmWork<T>& whole_work, const LocalMatrix<const T>& stored_x) {
  constexpr Index panel_entries = on_gpu ? Index{1} << 21U : 10000;
  const Index panel_rows = std::min<Index>(whole_work.x.rows, on_gpu ? 4096 : 100);
  const Index panel_depth = panel_entries / panel_rows;
  for (Index l = 0; l < whole_work.depth; l += panel_depth) {
    for (Index i = 0; i < whole_work.x.rows; i += panel_rows) {
      const Index rows = std::min(panel_rows, whole_work.x.rows - i);
      const Index depth = std::min(panel_depth, whole_work.depth - l);
      const LocalMatrix<T> panel(room_in<T>(gemm_scratch().turned_panel, rows * depth), rows, depth);
      copy_block(whole(panel), whole(part(stored_x, l, i, depth, rows)), {true});
      GemmWork<T> work = whole_work;
      work.x = {panel.data(), rows, 1, rows, work.x.conjugates};
      work.y.data += l * work.y.depth_step;
      work.depth = depth;
      work.c += i * work.c_row_step;
      if (l > 0) work.beta = 1;
      multiply_along<LanesAlong::rows>(work);
    }
  }
}

template <class T>
GemmFactor<T> gemm_factor(const LocalMatrix<const T>& view, bool by_columns, bool conjugates) {
  if (by_columns) return {view.data(), column_count(view), leading_dimension(view), 1, conjugates};
  return {view.data(), row_count(view), 1, leading_dimension(view), conjugates};
}

}  // namespace

template <class T>
void device_gemm(T alpha, const LocalMatrix<const T>& a, Op op_a, const LocalMatrix<const T>& b, Op op_b, T beta,
                 const LocalMatrix<T>& c) {
  // As in BLAS, the operands are not read then, so their NaN does not spread.
  if (alpha == T(0)) return scale(c, beta);
  const GemmWork<T> work{gemm_factor(a, op_a.transpose, op_a.conjugate),
                         gemm_factor(b, !op_b.transpose, op_b.conjugate),
                         op_a.transpose ? row_count(a) : column_count(a),
                         alpha,
                         beta,
                         c.data(),
                         1,
                         leading_dimension(c)};
  const std::lock_guard lock(gemm_scratch().in_use);
  if (!op_a.transpose && fills_lanes(work.x)) return multiply_along<LanesAlong::rows>(work);
  if (op_b.transpose && fills_lanes(work.y)) return multiply_along<LanesAlong::rows>(work.transposed());
  const bool is_tall = work.x.rows >= work.y.rows;
  const GemmWork<T> tall = is_tall ? work : work.transposed();
  if (fills_lanes(tall.x) && tall.y.rows >= 16) return multiply_turned(tall, is_tall ? a : b);
  // Adding up the lanes' sums costs as much as several terms. Rows that are shorter than that stay in the cache, so it
  // matters little that their lanes read far apart.
  const Index least_depth = Index{machine().lanes} * (fills_lanes(tall.x) ? 8 : 1);
  work.depth >= least_depth ? multiply_along<LanesAlong::depth>(tall) : multiply_along<LanesAlong::rows>(tall);
}

#define TWILL_INSTANTIATE(T)                                                                           \
  template void device_gemm<T>(T, const LocalMatrix<const T>&, Op, const LocalMatrix<const T>&, Op, T, \
                               const LocalMatrix<T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail
