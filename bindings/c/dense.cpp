#include <twill/algorithms/dense/cholesky.hpp>
#include <twill/algorithms/dense/gemm.hpp>
#include <twill/bindings/c/layout.hpp>

namespace twill::detail::c {
namespace {

/// Calls work(triangle, matrix), and keeps what it wrote even if it then met a bad pivot.
template <class Work>
int change_triangle(const char* call, char triangle, void* a, twill_layout layout, const Work& work) {
  return with_matrices(call, {layout}, [&](auto zero, const twill_layout_s& leading) {
    CallerMatrix<decltype(zero)> staged;
    agree_as_guest(leading.ranks(), call, {}, [&] {
      check_letter(call, "the triangle", triangle, "LU");
      staged = stage<decltype(zero)>(call, "A", a, layout, leading, Access::update);
    });
    try {
      work(bindings::triangle_of(triangle), staged->matrix);
    } catch (const PivotError&) {
      staged->write_back();
      throw;
    }
    staged->write_back();
  });
}

}  // namespace

extern "C" {

int twill_gemm(char op_a, char op_b, twill_scalar alpha, const void* a, twill_layout a_layout, const void* b,
               twill_layout b_layout, twill_scalar beta, void* c, twill_layout c_layout) {
  const char* call = "twill_gemm";
  return with_matrices(call, {c_layout, a_layout, b_layout}, [&](auto zero, const twill_layout_s& leading) {
    using T = decltype(zero);
    T factor = zero;
    T keep = zero;
    CallerMatrix<T> left;
    CallerMatrix<T> right;
    CallerMatrix<T> sum;
    agree_as_guest(leading.ranks(), call, {}, [&] {
      check_letter(call, "op_a", op_a, "NTC");
      check_letter(call, "op_b", op_b, "NTC");
      factor = scalar_of<T>(call, "alpha", alpha);
      keep = scalar_of<T>(call, "beta", beta);
      left = stage<T>(call, "A", a, a_layout, leading, Access::read);
      right = stage<T>(call, "B", b, b_layout, leading, Access::read);
      sum = stage<T>(call, "C", c, c_layout, leading, keep == zero ? Access::write : Access::update);
      require_apart(call, "A", left->local, "C", sum->local);
      require_apart(call, "B", right->local, "C", sum->local);
    });
    gemm<T>(factor, bindings::operand_of(op_a, left->matrix), bindings::operand_of(op_b, right->matrix), keep,
            sum->matrix);
    sum->write_back();
  });
}

int twill_potrf(char triangle, void* a, twill_layout layout, int64_t* failed_order) {
  set_if_wanted(failed_order, 0);
  return change_triangle("twill_potrf", triangle, a, layout, [&](Triangle given, const auto& matrix) {
    try {
      potrf(given, matrix);
    } catch (const PivotError& error) {
      set_if_wanted(failed_order, error.order());
      throw;
    }
  });
}

int twill_potri(char triangle, void* factor, twill_layout layout) {
  return change_triangle("twill_potri", triangle, factor, layout,
                         [](Triangle given, const auto& matrix) { potri(given, matrix); });
}

int twill_potrs(char triangle, const void* factor, twill_layout factor_layout, void* b, twill_layout b_layout) {
  const char* call = "twill_potrs";
  return with_matrices(call, {b_layout, factor_layout}, [&](auto zero, const twill_layout_s& leading) {
    using T = decltype(zero);
    CallerMatrix<T> triangular;
    CallerMatrix<T> result;
    agree_as_guest(leading.ranks(), call, {}, [&] {
      check_letter(call, "the triangle", triangle, "LU");
      triangular = stage<T>(call, "the factor", factor, factor_layout, leading, Access::read);
      result = stage<T>(call, "B", b, b_layout, leading, Access::update);
      require_apart(call, "the factor", triangular->local, "B", result->local);
    });
    potrs<T>(bindings::triangle_of(triangle), triangular->matrix, result->matrix);
    result->write_back();
  });
}
}

}  // namespace twill::detail::c
