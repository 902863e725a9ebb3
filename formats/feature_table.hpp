#pragma once

#include <string>
#include <twill/algorithms/regression/regression.hpp>
#include <twill/formats/table_options.hpp>
#include <vector>

// The columns of a table or array that a regression uses. docs/files.md gives the rules. Both calls are collective.
namespace twill::formats {

struct TrainingTable {
  Vector<double> points;
  Vector<double> values;
  /// The name and position of each feature and then of the target, and the count of the table's columns.
  std::vector<ModelColumn> columns;
  Index width;
  /// On rank 0.
  std::vector<std::string> warnings;
  std::optional<Sphere> sphere;
};

/// Each is a name, or a number from 1.
struct TrainingColumns {
  std::string target;
  /// Empty for every column that has a number, except the target and the filter's.
  std::vector<std::string> features = {};
  /// Empty, or a longitude and a latitude. They are features in any case.
  std::vector<std::string> sphere = {};
};

TrainingTable read_training_table(const Communicator& communicator, const std::string& path,
                                  const TrainingColumns& wanted, const TableOptions& options = {},
                                  const std::optional<RowFilter>& filter = std::nullopt);

struct FeatureTable {
  Vector<double> points;
  /// On rank 0.
  std::vector<std::string> warnings;
  /// The model's target, if the table has it, with NaN where a cell holds no number.
  std::optional<Vector<double>> observations;
};

FeatureTable read_features(const Communicator& communicator, const std::string& path, const KernelModel<double>& model,
                           const TableOptions& options = {}, const std::optional<RowFilter>& filter = std::nullopt);

}  // namespace twill::formats
