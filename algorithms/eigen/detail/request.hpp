#pragma once

#include <optional>
#include <twill/algorithms/eigen/eigh.hpp>

// What a caller asks of an eigensolver, and the checks that the standard and the generalized problem share.
namespace twill::detail::eigen {

/// The caller's outputs, either of which may be null.
template <class T>
struct EighOutputs {
  const Eigenvalues<T>* values = nullptr;
  const Matrix<T>* vectors = nullptr;
};

/// Collective. Returns the options with their count filled in, unless the matrices' entries decide it. `name` is a's.
template <class T>
EighOptions agree_on_problem(const char* call, const char* name, const Matrix<const T>& a, const EighOptions& options,
                             const EighOutputs<T>& outputs = {});

/// Local, for options that agree_on_problem has returned.
template <class T>
void check_outputs(const char* call, const Matrix<const T>& a, const EighOptions& options,
                   const EighOutputs<T>& outputs);

/// Local. `a` has the order and the grid that a plan was made for.
template <class T>
void check_planned(const char* call, const Matrix<const T>& a, Index order, const Grid& grid);

/// Collective. Throws an Error unless the solver's workspace fits, and so many more matrices of a's size.
template <class T>
void require_workspace(const char* call, const Matrix<const T>& a, bool has_vectors, const EighOptions& options,
                       int more_matrices = 0);

/// How many vectors to plan for, which is a guess for an interval.
inline Index expected_vectors(const EighOptions& options, Index order) {
  return larger(1, options.between ? order / 4 : options.count.value_or(order));
}

template <class T>
struct EighResults {
  Eigenvalues<T> values;
  std::optional<Matrix<T>> vectors = std::nullopt;
  EighReport report = {};

  Eigenpairs<T> pairs() const { return {values, vectors.value(), report}; }
};

/// Collective. Places for `count` pairs of a: the first ones of the caller's outputs, which must have as many, or else
/// new.
template <class T>
EighResults<T> place_results(const char* call, const Matrix<const T>& a, const EighOutputs<T>& outputs,
                             bool has_vectors, Index count);

/// Frees what a one-shot call has borrowed, also after an error.
class WorkspaceTrimmer {
 public:
  explicit WorkspaceTrimmer(const Communicator& ranks) : ranks_(ranks) {}
  ~WorkspaceTrimmer();
  WorkspaceTrimmer(const WorkspaceTrimmer&) = delete;
  WorkspaceTrimmer& operator=(const WorkspaceTrimmer&) = delete;

 private:
  const Communicator& ranks_;
};

}  // namespace twill::detail::eigen
