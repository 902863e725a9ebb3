#pragma once

#include <string>
#include <twill/algorithms/kernel/kernel_solver.hpp>
#include <vector>

// Kernel ridge regression, and the model that it shares with a Gaussian process.
namespace twill {

/// A feature or a target. The kernel system sees (value − offset) / scale.
struct ModelColumn {
  /// The name and the place from 0 in the table that it came from. A model's file keeps them for `twill predict`.
  std::string name;
  Index position = 0;
  double offset = 0;
  double scale = 1;
};

/// The places, among the features, of a longitude and a latitude in degrees.
struct Sphere {
  Index longitude = 0;
  Index latitude = 1;
};

/// What may follow the features' offsets and scales, in this order. An empty step changes nothing.
struct ModelFrame {
  /// The two angles become x and y on a sphere whose radius is 180/π, and z becomes one more axis, the last. So short
  /// distances are in degrees of arc.
  std::optional<Sphere> sphere = std::nullopt;
  /// It is taken off each point.
  std::vector<double> center = {};
  /// A unit vector for each axis of the kernel, one after another.
  std::vector<double> rotation = {};
};

/// All that prediction needs. Its two vectors share a Distribution, and the rest is the same on every rank.
template <class T>
struct KernelModel {
  Kernel<T> kernel;
  double ridge;
  /// A column for each axis, after offset, scale and frame.
  Vector<T> points;
  /// A column for each target.
  Vector<T> weights;
  std::vector<ModelColumn> features;
  std::vector<ModelColumn> targets;
  /// How many columns their table had.
  Index table_columns;
  ModelFrame frame = {};
  /// Of a linear trend: for each target in turn, one for each axis before the rotation. Or else empty.
  std::vector<double> slopes = {};
  /// For each target, the root of its variance as a Gaussian process. Empty in a model of format version 1.
  std::vector<double> amplitudes = {};
};

struct FitOptions {
  /// Takes the mean off each feature, and divides it by its population deviation unless it is constant.
  bool standardize = false;
  /// Takes the mean off each target.
  bool subtract_mean = true;
  KernelMatrixOptions matrix = {};
  KernelSolveOptions solve = {};
};

template <class T>
struct KernelFit {
  KernelModel<T> model;
  /// The model is there even if the solve did not converge.
  KernelReport report;
};

/// Collective. `points` has a column for each feature and `values` one for each target, on one Distribution.
template <class T>
[[nodiscard]] KernelFit<std::remove_const_t<T>> fit(const Vector<T>& points,
                                                    const detail::NotDeduced<Vector<const T>>& values,
                                                    const detail::NotDeduced<Kernel<std::remove_const_t<T>>>& kernel,
                                                    double ridge, const FitOptions& options = {});

/// Collective. The targets at each of the points, which lie on the model's processes. The result is spread as they are.
/// If it takes the hierarchical method, that method's tolerance is relative to the predictions less their offset.
template <class T>
[[nodiscard]] Vector<T> predict(const KernelModel<T>& model, const detail::NotDeduced<Vector<const T>>& points,
                                const KernelMatrixOptions& options = {});

}  // namespace twill
