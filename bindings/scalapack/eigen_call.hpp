#pragma once

#include <twill/bindings/scalapack/work_arrays.hpp>

// What the ten eigensolvers' arguments have in common.
namespace twill::detail::scalapack {

/// RANGE, VL, VU, IL and IU, and the counts M and NZ.
template <class R>
struct SpectrumPart {
  Letter range = "A";
  const R* low = nullptr;
  const R* high = nullptr;
  Integer first = nullptr;
  Integer last = nullptr;
  int* values_found = nullptr;
  int* vectors_found = nullptr;
};

/// IFAIL, ICLUSTR and GAP, in which inverse iteration names the vectors that it could not get right.
template <class R>
struct VectorFailures {
  int* unconverged = nullptr;
  int* clusters = nullptr;
  R* gaps = nullptr;
};

template <class T>
struct EigenArguments {
  /// syev, syevd, syevr, syevx or sygvx, for their Hermitian twins too.
  Task task;
  Letter job;
  Letter uplo;
  Index n;
  MatrixArgument a;
  Real<T>* values;
  MatrixArgument z;
  WorkArrays<T> arrays;
  int* info;
  SpectrumPart<Real<T>> part = {};
  VectorFailures<Real<T>> failures = {};
  /// Of sygvx.
  Integer type = nullptr;
  MatrixArgument b = {};
};

template <class T>
bool take_eigenproblem(Call& call, const std::function<void()>& pass_on, EigenArguments<T> given);

}  // namespace twill::detail::scalapack
