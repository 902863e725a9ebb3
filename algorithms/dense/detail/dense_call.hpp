#pragma once

#include <functional>
#include <twill/algorithms/data/detail/matrix_checks.hpp>
#include <twill/algorithms/dense/dense_options.hpp>
#include <twill/algorithms/dense/detail/product.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail::dense {

/// What the routines on triangles share: the ranks agree on the arguments, and then work on the output's grid.
class DenseCall {
 public:
  template <class T>
  DenseCall(const char* call, const char* output_name, const Matrix<T>& output, Triangle triangle,
            const PanelOptions& options)
      : call_(call),
        grid_(output.grid()),
        triangle_(triangle),
        options_(options),
        arguments_{{"the triangle", triangle},
                   {"panel_width", options.panel_width},
                   {"the broadcast method", options.broadcast.method},
                   {"segment_bytes", options.broadcast.segment_bytes}} {
    describe<T>(arguments_, output_name, output);
  }

  void add(const CollectiveArgument& argument) { arguments_.push_back(argument); }

  template <class T>
  void add_scalar(const char* name, T value) {
    add({name, real_part(value)});
    add({"the imaginary part", imaginary_part(value), name});
  }

  template <class T>
  void add_input(const char* name, const Operand<T>& input) {
    describe<T>(arguments_, name, input);
  }

  /// Collective. `check` is local.
  void agree(const std::function<void()>& check) const;

  /// Collective.
  void run(const std::function<void(const GemmContext&)>& work) const;

  /// Collective. Calls work(context, lower). An upper triangle is transposed for it, which keeps a Hermitian matrix
  /// Hermitian, and gives the transpose of its factor and of its inverse.
  template <class T, class Work>
  void run_on_lower(const Matrix<T>& a, const Work& work) const {
    run([&](const GemmContext& context) {
      const DistributedView<T> view = view_of(a, context.all);
      triangle_ == Triangle::lower ? work(context, view) : work(context.transposed(), view.transposed());
    });
  }

  /// Local.
  template <class A>
  void require_square(const char* name, const A& matrix) const {
    if (matrix.rows() != matrix.columns()) {
      throw Error(text(call_, ": ", name, " must be square, and is ", size_text(matrix)));
    }
  }

  /// Local. A is square, and can multiply B from that side.
  template <class A, class B>
  void require_fit(Side side, const A& a, const B& b) const {
    require_square("A", a);
    if (a.rows() != (side == Side::left ? b.rows() : b.columns())) {
      throw Error(text(call_, ": A is ", size_text(a), ", and does not fit on the ",
                       side == Side::left ? "left" : "right", " of B, which is ", size_text(b)));
    }
  }

 private:
  const char* call_;
  Grid grid_;
  Triangle triangle_;
  PanelOptions options_;
  std::vector<CollectiveArgument> arguments_;
};

}  // namespace twill::detail::dense
