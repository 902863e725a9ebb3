#pragma once

#include <twill/algorithms/regression/regression.hpp>

// From a table's features to the points that a model's kernel sees. The calls on vectors are collective.
namespace twill::detail::regression {

inline Index axes_of(Index features, const std::optional<Sphere>& sphere) {
  return features + (sphere ? 1 : 0);
}

/// Throws an Error on every rank unless the latitudes, if there are any, lie from −90 to 90.
template <class T>
void require_latitudes(const char* call, const std::optional<Sphere>& sphere, const Vector<const T>& points);

/// A copy, after every step but the rotation.
template <class T>
Vector<T> placed(const std::vector<ModelColumn>& features, const ModelFrame& frame, const Vector<const T>& points,
                 const Distribution& rows);

/// Without a rotation, it returns the points themselves.
template <class T>
Vector<T> rotated(const ModelFrame& frame, const Vector<T>& points);

}  // namespace twill::detail::regression
