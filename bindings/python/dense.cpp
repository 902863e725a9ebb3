#include <twill/algorithms/data/detail/triangle_mask.hpp>
#include <twill/algorithms/data/redistribute_matrix.hpp>
#include <twill/algorithms/dense/cholesky.hpp>
#include <twill/algorithms/dense/gemm.hpp>
#include <twill/algorithms/eigen/generalized.hpp>
#include <twill/bindings/python/bindings.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/core/detail/scalar.hpp>
#include <twill/core/detail/text.hpp>

namespace twill::detail::python {
namespace {

using Pair = std::pair<Index, Index>;

template <class T>
Matrix<T> copy_of(const Operand<T>& a) {
  if (!a.is_transposed()) return a.matrix().clone();
  Matrix<T> copy(a.matrix().grid(), a.rows(), a.columns());
  redistribute(a, copy);
  return copy;
}

template <class T>
KOKKOS_INLINE_FUNCTION double size_of(const T& entry) {
  return std::abs(real_part(entry)) + std::abs(imaginary_part(entry));
}

template <class T>
struct RootOfDiagonal {
  LocalMatrix<const T> a;
  TriangleMask mask;
  double* roots;

  KOKKOS_INLINE_FUNCTION void operator()(Index j) const {
    if (mask.above(j) < mask.through(j)) roots[mask.global_column(j)] = std::sqrt(size_of(a(mask.above(j), j)));
  }
};

/// A definite matrix's entry is below the product of its row's and its column's root, and so is its rounding.
template <class T>
struct LargestAsymmetry {
  LocalMatrix<const T> a;
  LocalMatrix<const T> mirrored;
  TriangleMask mask;
  const double* roots;

  KOKKOS_INLINE_FUNCTION void operator()(Index j, double& largest) const {
    for (Index i = 0; i < static_cast<Index>(a.extent(0)); ++i) {
      const double gap = size_of<T>(a(i, j) - mirrored(i, j));
      if (gap == 0) continue;
      const double share = gap / roots[mask.rows.to_global(i, mask.my_row)] / roots[mask.global_column(j)];
      if (!(share <= largest)) largest = share * 0 == 0 ? share : 1;
    }
  }
};

/// NumPy's solve takes any matrix, so reading only a triangle would answer another question in silence.
template <class T>
void require_hermitian(const Matrix<T>& a) {
  if (a.rows() != a.columns()) return;
  const char* label = "twill::python::asymmetry";
  const Communicator& ranks = a.grid().communicator();
  const Matrix<T> mirrored(a.grid(), a.rows(), a.columns(), {a.row_map().block, a.column_map().block});
  redistribute(adjoint(a), mirrored);
  const TriangleMask mask = mask_of(a, Triangle::lower);
  const LocalMatrix<double> roots("twill::python::diagonal", a.rows(), 1);
  for_each_index(label, column_count(a.local()), RootOfDiagonal<T>{a.local(), mask, roots.data()});
  sum_over_ranks(ranks, roots.data(), a.rows());
  double own = 0;
  Kokkos::parallel_reduce(label, indices_below(column_count(a.local())),
                          LargestAsymmetry<T>{a.local(), mirrored.local(), mask, roots.data()},
                          Kokkos::Max<double>(own));
  if (all_reduce_value(ranks, own, Reduction::max) <= std::sqrt(std::numeric_limits<Real<T>>::epsilon())) return;
  throw PivotError(
      "solve: the matrix must be symmetric or Hermitian, with no NaN or infinity; assume_a='pos' reads only one "
      "triangle",
      0);
}

nb::object multiply(const Input& a, const Shape* a_shape, const Input& b, const Shape* b_shape) {
  const auto product = [&](auto zero) {
    using T = decltype(zero);
    const Operand<T> left = operand_of<T>(a, a_shape);
    const Operand<T> right = operand_of<T>(b, b_shape);
    if (a_shape == nullptr && left.columns() != right.rows()) {
      throw Error(
          text("matmul: a is ", left.rows(), 'x', left.columns(), ", but b is ", right.rows(), 'x', right.columns()));
    }
    if (!left.is_transposed() && !right.is_transposed())
      return Output(matmul(left, right), place_of_array(a), a_shape != nullptr);
    // Arrays in C order are transposes, and so is their product then.
    return Output(matmul(transposed(right), transposed(left)).local(), place_of_array(a)).transposed();
  };
  return visiting([&] { return with_scalar(a, product); }).to_python();
}

nb::object factor(const Input& a, const Shape* shape, bool is_lower) {
  const Triangle triangle = is_lower ? Triangle::lower : Triangle::upper;
  const auto factored = [&](auto zero) {
    const auto result = copy_of(operand_of<decltype(zero)>(a, shape));
    potrf(triangle, result);
    clear_outside(result.local(), mask_of(result, triangle));
    return Output(result, place_of_array(a), shape != nullptr);
  };
  return visiting([&] { return with_scalar(a, factored); }).to_python();
}

nb::object solve_definite(const Input& a, const Shape* a_shape, const Input& b, const Shape* b_shape, bool is_lower,
                          bool checks) {
  const Triangle triangle = is_lower ? Triangle::lower : Triangle::upper;
  const auto solved = [&](auto zero) {
    using T = decltype(zero);
    const Matrix<T> matrix = copy_of(operand_of<T>(a, a_shape));
    const Matrix<T> x = copy_of(operand_of<T>(b, b_shape));
    if (checks) require_hermitian(matrix);
    potrf(triangle, matrix);
    potrs<T>(triangle, matrix, x);
    return Output(x, place_of_array(a), b_shape != nullptr);
  };
  return visiting([&] { return with_scalar(a, solved); }).to_python();
}

template <class T>
std::vector<Output> eigen_outputs(const Operand<T>& a, const std::optional<Operand<T>>& b, EighOptions options,
                                  bool wants_vectors, Place place, bool is_distributed) {
  // A real matrix's transpose has the same entries in its other triangle.
  const auto may_flip = [](const Operand<T>& matrix) {
    return matrix.is_transposed() && matrix.rows() == matrix.columns();
  };
  const bool flips = !is_complex<T> && may_flip(a) && (!b || may_flip(*b));
  if (flips) options.triangle = opposite(options.triangle);
  const auto stored = [&](const Operand<T>& matrix) {
    return flips || !matrix.is_transposed() ? matrix.matrix() : Matrix<const T>(copy_of(matrix));
  };
  const auto listed = [](const Eigenvalues<T>& values) {
    return Output(std::vector<Real<T>>(values.data(), values.data() + values.size()));
  };
  if (!wants_vectors) return {listed(b ? eigvalsh(stored(a), stored(*b), options) : eigvalsh(stored(a), options))};
  const Eigenpairs<T> pairs = b ? eigh(stored(a), stored(*b), options) : eigh(stored(a), options);
  return {listed(pairs.values), Output(pairs.vectors, place, is_distributed)};
}

nb::list eigenpairs(const Input& a, const Shape* a_shape, const std::optional<Input>& b, const Shape* b_shape,
                    bool is_lower, const std::optional<Pair>& indices,
                    const std::optional<std::pair<double, double>>& between, bool wants_vectors) {
  EighOptions options{is_lower ? Triangle::lower : Triangle::upper};
  if (indices) {
    options.first_index = indices->first;
    options.count = indices->second - indices->first + 1;
  }
  if (between) options.between = twill::Interval{between->first, between->second};
  const auto found = [&](auto zero) {
    using T = decltype(zero);
    const Operand<T> matrix = operand_of<T>(a, a_shape);
    return eigen_outputs<T>(matrix, b ? std::optional(operand_of<T>(*b, b_shape)) : std::nullopt, options,
                            wants_vectors, place_of_array(a), a_shape != nullptr);
  };
  nb::list results;
  for (const Output& output : visiting([&] { return with_scalar(a, found); })) results.append(output.to_python());
  return results;
}

Shape dealt(const Ranks& ranks, const Pair& size, const Pair& block, const std::optional<std::pair<int, int>>& grid) {
  const Visit visit;
  return Shape(new_shape(grid ? Grid(ranks->communicator(), grid->first, grid->second) : *ranks, size.first,
                         size.second, {block.first, block.second}));
}

nb::object own_indices(const BlockCyclic& axis, int process) {
  std::vector<Index> indices(axis.local_size(process));
  for (Index i = 0; i < axis.local_size(process); ++i) indices[i] = axis.to_global(i, process);
  return Output(indices).to_python();
}

}  // namespace

void bind_dense(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<Shape>(module, "Shape")
      .def(nb::new_(&dealt), any, any, any, any)
      .def_prop_ro("size", [](const Shape& shape) { return Pair(shape->rows.size, shape->columns.size); })
      .def_prop_ro("block", [](const Shape& shape) { return Pair(shape->rows.block, shape->columns.block); })
      .def_prop_ro("grid", [](const Shape& shape) { return Pair(shape->grid.rows(), shape->grid.columns()); })
      .def("rows", [](const Shape& shape) { return own_indices(shape->rows, shape->grid.row_index()); })
      .def("columns", [](const Shape& shape) { return own_indices(shape->columns, shape->grid.column_index()); });
  module.def("matmul", &multiply, any, any, any, any);
  module.def("cholesky", &factor, any, any, any);
  module.def("solve", &solve_definite, any, any, any, any, any, any);
  module.def("eigh", &eigenpairs, any, any, any, any, any, any, any, any);
}

}  // namespace twill::detail::python
