#pragma once

#include <string>
#include <string_view>
#include <twill/algorithms/regression/regression.hpp>

// The bytes of a model's file, as docs/files.md lays them out. Nothing here communicates.
namespace twill::detail::regression {

struct StoredModel {
  /// With a length scale for each axis.
  BuiltInKernel kernel;
  double ridge = 0;
  Index rows = 0;
  Index table_columns = 0;
  std::vector<ModelColumn> features;
  std::vector<ModelColumn> targets;
  /// Column by column: the points, and then the weights.
  std::vector<double> numbers;
  ModelFrame frame = {};
  std::vector<double> slopes = {};
  std::vector<double> amplitudes = {};
};

std::string encode_model(const StoredModel& model);

/// The bytes that check_model_start needs.
inline constexpr std::size_t model_start_bytes = 16;

/// Both throw an Error that names the path and the cause.
void check_model_start(const std::string& path, std::string_view start);
StoredModel decode_model(const std::string& path, std::string_view bytes);

}  // namespace twill::detail::regression
