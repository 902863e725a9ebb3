#include <algorithm>
#include <twill/algorithms/data/detail/point_set.hpp>
#include <twill/algorithms/kernel/detail/entries.hpp>
#include <twill/algorithms/kernel/detail/formula.hpp>
#include <twill/algorithms/kernel/detail/nested/group_formula.hpp>
#include <twill/comm/checks.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/detail/views.hpp>
#include <twill/core/error.hpp>
#include <twill/core/lanes.hpp>
#include <twill/core/tile.hpp>

namespace twill {

const char* name(KernelFamily family) {
  switch (family) {
    case KernelFamily::matern12:
      return "matern12";
    case KernelFamily::matern32:
      return "matern32";
    case KernelFamily::matern52:
      return "matern52";
    case KernelFamily::laplacian:
      return "laplacian";
    case KernelFamily::gaussian:
      break;
  }
  return "gaussian";
}

namespace detail::kernel {

template <class T>
struct KernelAccess {
  static const std::shared_ptr<const KernelFunction<T>>& own(const Kernel<T>& kernel) { return kernel.own_; }
};

namespace {

template <class T>
struct FillByFormula {
  static constexpr int packs = Machine::packs_in_flight;
  static constexpr int width = Pack<T>::width;
  static constexpr int height = packs * width;
  static_assert(height <= point_padding);

  EntryBatch<T> batch;
  Formula<T> formula;

  KOKKOS_INLINE_FUNCTION void operator()(const Tile& team) const {
    const EntryBlock block = batch.blocks[team.index()];
    const auto pieces = static_cast<int>(divide_up(block.rows, height));
    // A copy, which the stores cannot alias.
    const FillByFormula own = *this;
    team.for_each(block.columns, pieces,
                  [&](int column, int piece) TWILL_INLINED { own.fill(block, piece * height, column); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void fill(const EntryBlock& block, int row, int column) const {
    Pack<T> a[packs];
    Pack<T> values[packs];
    formula.template measure<width, 0>(batch.row_points, block.first_row + row, batch.column_points,
                                       block.first_column + column, a);
    formula.evaluate(a, values);
    T* out = batch.out + block.offset + row + column * block.leading;
    int left = block.rows - row;
    TWILL_UNROLL
    for (int pack = 0; pack < packs; ++pack, out += width, left -= width) {
      values[pack].store(out, left);
    }
  }
};

template <class T>
struct LineByFormula {
  static constexpr bool is_memory_bound = true;
  Formula<T> formula;

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Points<T>& points, Index first, Index /*count*/, Index other,
                                              Pack<T> (&values)[Count]) const {
    Pack<T> a[Count];
    formula.template measure<Pack<T>::width, 0>(points, first, points, other, a);
    formula.evaluate(a, values);
  }
};

/// The formula's a is the distance in length scales times this or, for the Gaussian, the square of that product.
double exponent_per_length(KernelFamily family) {
  if (family == KernelFamily::gaussian) return std::sqrt(M_LOG2E / 2);
  return M_LOG2E * std::sqrt(family == KernelFamily::matern32 ? 3 : family == KernelFamily::matern52 ? 5 : 1);
}

template <class T>
class BuiltInFunction final : public KernelFunction<T> {
 public:
  BuiltInFunction(KernelFamily family, const std::vector<double>& lengths) {
    std::vector<T> scales;
    scales.reserve(lengths.size());
    for (const double length : lengths) {
      scales.push_back(
          static_cast<T>(std::min<double>(exponent_per_length(family) / length, std::numeric_limits<T>::max())));
    }
    scales_ = uploaded("twill::kernel::scales", scales);

    // Far from 1, a square could overflow or underflow before it is scaled.
    const bool scales_once =
        std::equal(lengths.begin() + 1, lengths.end(), lengths.begin()) && lengths[0] > 1e-9 && lengths[0] < 1e9;
    const bool is_laplacian = family == KernelFamily::laplacian;
    using Sum = typename Formula<T>::Sum;
    formula_ = {is_laplacian  ? Sum::scaled_sizes
                : scales_once ? Sum::squares
                              : Sum::scaled_squares,
                scales_.data(),
                static_cast<T>(scales_once ? std::pow(exponent_per_length(family) / lengths[0], 2) : 1),
                !is_laplacian && family != KernelFamily::gaussian,
                static_cast<T>(family == KernelFamily::matern32 || family == KernelFamily::matern52 ? M_LN2 : 0),
                static_cast<T>(family == KernelFamily::matern52 ? M_LN2 * M_LN2 / 3 : 0)};
  }

  void fill(const EntryBatch<T>& batch) const override {
    describe_launch([&] { return work_of_filling(batch); });
    for_each_tile<TileSchedule::dynamic>("twill::kernel::fill", batch.count, 0, FillByFormula<T>{batch, formula_});
  }

  void approximate(const hierarchical::CrossLaunch<T>& launch) const override {
    hierarchical::launch_crosses(launch, LineByFormula<T>{formula_});
  }

  void multiply_groups(const GroupBatch<T>& batch) const override {
    launch_group_product(batch, GroupEntriesByFormula<T>{formula_});
  }

  const Formula<T>* formula() const override { return &formula_; }

 private:
  Array<const T> scales_;
  Formula<T> formula_;
};

struct ListTiles {
  static constexpr Index height = 256;
  static constexpr Index width = 32;

  EntryBlock* blocks;
  Index rows;
  Index columns;
  Index leading;

  KOKKOS_INLINE_FUNCTION void operator()(Index tile) const {
    const Index row = tile % divide_up(rows, height) * height;
    const Index column = tile / divide_up(rows, height) * width;
    blocks[tile] = {row,
                    column,
                    row + column * leading,
                    leading,
                    static_cast<int>(smaller(height, rows - row)),
                    static_cast<int>(smaller(width, columns - column))};
  }
};

struct ListDiagonal {
  EntryBlock* blocks;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { blocks[i] = {i, i, i, 1, 1, 1}; }
};

}  // namespace

void agree_on_kernel(const char* call, const Communicator& communicator, const std::optional<BuiltInKernel>& kernel,
                     Index axes) {
  const std::vector<double> lengths = kernel ? kernel->length_scales : std::vector<double>();
  agree(communicator, call,
        {{"the number of axes", axes},
         {"the kernel's family (-1 for a functor)", kernel ? static_cast<int>(kernel->family) : -1},
         {"the number of length scales", lengths.size()}},
        [&] {
          if (axes < 1) throw Error(text(call, ": points need at least one column, and have none"));
          if (kernel && lengths.size() != 1 && static_cast<Index>(lengths.size()) != axes) {
            throw Error(text(call, ": there are ", lengths.size(), " length scales, but the points have ", axes,
                             axes == 1 ? " axis" : " axes", "; give one, or one for each axis"));
          }
          for (const double length : lengths) {
            if (std::isfinite(length) && length > 0) continue;
            throw Error(text(call, ": a length scale must be finite and above 0, and is ", length));
          }
        });
  std::vector<CollectiveArgument> arguments;
  arguments.reserve(lengths.size());
  for (const double length : lengths) arguments.emplace_back("a length scale", length);
  agree(communicator, call, arguments);
}

std::vector<double> length_of_each_axis(const std::optional<BuiltInKernel>& kernel, Index axes) {
  std::vector<double> lengths = kernel ? kernel->length_scales : std::vector<double>{1};
  lengths.resize(axes, double{lengths[0]});
  return lengths;
}

template <class T>
KernelEntries<T>::KernelEntries(const Kernel<T>& kernel, Index axes)
    : length_scales_(length_of_each_axis(kernel.built_in(), axes)), function_(KernelAccess<T>::own(kernel)) {
  if (function_) return;
  family_ = kernel.built_in()->family;
  function_ = std::make_shared<BuiltInFunction<T>>(*family_, length_scales_);
}

template <class T>
double KernelEntries<T>::reach(double entry) const {
  if (!family_) return std::numeric_limits<double>::infinity();
  double least = 0;
  double most = fast_exp2_limit<T>;
  while (most - least > 1e-3) {
    const double a = (least + most) / 2;
    ((1 + a * (formula()->linear + a * formula()->quadratic)) * std::exp2(-a) < entry ? most : least) = a;
  }
  return (family_ == KernelFamily::gaussian ? std::sqrt(most) : most) / exponent_per_length(*family_);
}

template <class T>
void KernelEntries<T>::fill(const Points<T>& rows, const Points<T>& columns, const LocalMatrix<T>& out) const {
  const Index tiles = divide_up(rows.count, ListTiles::height) * divide_up(columns.count, ListTiles::width);
  EntryBlock* blocks = blocks_->at_least("twill::kernel::tiles", tiles);
  for_each_index("twill::kernel::list_tiles", tiles,
                 ListTiles{blocks, rows.count, columns.count, leading_dimension(out)});
  fill({rows, columns, blocks, tiles, out.data()});
}

template <class T>
void KernelEntries<T>::fill_diagonal(const Points<T>& points, T* out) const {
  const auto blocks = allocate<Array<EntryBlock>>("twill::kernel::tiles", points.count);
  for_each_index("twill::kernel::list_diagonal", points.count, ListDiagonal{blocks.data()});
  fill({points, points, blocks.data(), points.count, out});
}

template class KernelEntries<float>;
template class KernelEntries<double>;

}  // namespace detail::kernel
}  // namespace twill
