#include <algorithm>
#include <array>
#include <cmath>
#include <twill/bindings/scalapack/choice.hpp>
#include <twill/core/detail/backend.hpp>

// The limits come from perf/drop_in/benchmark.cpp on 1 and 2 ranks, over both shapes of grid, all precisions, sides and
// triangles. Each is where the worst of those cases draws level. They are fixed, so that a run repeats bit for bit.
namespace twill::detail::scalapack {
namespace {

constexpr double never = HUGE_VAL;

/// The least order for blocks of 1, 2, up to 4, up to 8, up to 16, up to 32, and more. ScaLAPACK's factorizations take
/// one block at a time, and Twill's do not.
using LeastOrders = std::array<double, 7>;

LeastOrders least_orders(const Work& work, const GridPlace& place) {
  switch (work.task) {
    case Task::gemm:
      return {160, 160, 160, 160, 160, 160, 160};
    case Task::symm:
      return {190, 190, 190, 190, 190, 190, 190};
    case Task::syrk:
      return {190, 190, 1500, 1500, 1500, 1500, 1500};
    case Task::trmm:
      return {2500, 2500, 2500, 2500, 2500, 2500, 2500};
    case Task::trsm:
      if (work.is_plain_on_left && place.rows == 1 && place.columns > 1) return {48, 48, 96, 96, 190, 190, 256};
      return {190, 380, 380, 2500, 2500, 2500, 2500};
    case Task::potrf:
      return {16, 24, 48, 1000, 2500, 2500, 1500};
    case Task::potrs:
      return {24, 48, 96, 380, 750, 1500, 1500};
    case Task::potri:
      return {16, 24, 500, 1500, 2500, 2500, 2500};
    case Task::trtri:
      return {16, 24, 96, 750, 1500, 2500, 2500};
    case Task::sygst:
      return {16, 32, 96, 380, 1500, never, never};
    case Task::syngst:
      return {16, 32, 380, never, never, never, never};
    default:
      return {never, never, never, never, never, never, never};
  }
}

bool is_eigenproblem(Task task) {
  return task >= Task::syev;
}

/// For few vectors, the reduction is nearly all the work, and ScaLAPACK's is good on small matrices.
bool is_eigenproblem_worth_taking(const Work& work, Index block) {
  const Index n = work.rows;
  if (block == 1) return n >= 16;
  if (2 * work.columns < n) return n >= (work.task == Task::sygvx ? 1500 : 1000);
  // Within one block, ScaLAPACK sends no message.
  return n >= 128 || (n > block && n >= 32);
}

}  // namespace

bool is_worth_taking(const Work& work, Index block, const GridPlace& place) {
  const Index shortest = std::min({work.rows, work.columns, work.depth});
  if (shortest < 16 && !is_eigenproblem(work.task)) return false;
  // An estimate, from the copies to the device and its launches. No GPU has been timed.
  if (on_gpu) return (is_eigenproblem(work.task) ? work.rows : shortest) >= 512;
  if (is_eigenproblem(work.task)) return is_eigenproblem_worth_taking(work, block);

  // With few right-hand sides ScaLAPACK leaves A where it is, and Twill moves it.
  const bool has_sides =
      work.task == Task::symm || work.task == Task::trmm || work.task == Task::trsm || work.task == Task::potrs;
  if (has_sides && 5 * shortest < 3 * work.depth) return false;
  std::size_t column = 0;
  while (column < 6 && block > (1 << column)) ++column;
  if (place.ranks() == 1) {
    // PBLAS is then one call of BLAS, whatever the blocks.
    if (work.task == Task::gemm) return false;
    if (has_sides || work.task == Task::syrk) column = 6;
  }
  // More ranks need a larger order for the same share each.
  return static_cast<double>(shortest) >=
         least_orders(work, place)[column] * std::sqrt(std::max(1.0, place.ranks() / 2.0));
}

}  // namespace twill::detail::scalapack
