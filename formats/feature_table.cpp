#include <algorithm>
#include <set>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/formats/column_file.hpp>
#include <twill/formats/feature_table.hpp>
#include <twill/formats/text_file.hpp>

namespace twill::formats {
namespace {

/// The features, and then the target.
Columns training_columns(const ColumnFile& file, const TrainingColumns& wanted, std::vector<std::string>& warnings) {
  const std::size_t target = file.column(wanted.target);
  const auto refuse = [&](const char* role, const std::string& name, const char* cause) {
    throw Error(detail::text(file.path(), ": the ", role, ' ', in_quotes(name), cause));
  };
  const char* const filters = " also picks the rows, and so has only one value";
  if (target == file.filter_column()) refuse("target", wanted.target, filters);
  const auto feature_named = [&](const std::string& name) {
    const std::size_t column = file.column(name);
    if (column == target) refuse("feature", name, " is the target too");
    if (column == file.filter_column()) refuse("feature", name, filters);
    return column;
  };
  Columns columns;
  const auto has = [&](std::size_t column) { return std::count(columns.begin(), columns.end(), column) > 0; };
  for (const std::string& feature : wanted.features) {
    if (has(feature_named(feature))) refuse("feature", feature, " is given twice");
    columns.push_back(feature_named(feature));
  }
  for (const std::size_t column : wanted.features.empty() ? file.data_columns() : Columns()) {
    if (column == target || column == file.filter_column()) continue;
    if (!file.table() || file.table()->has_numbers(column)) {
      columns.push_back(column);
    } else {
      warnings.push_back(detail::text(file.path(), ": column ", column + 1, " has no numbers, and so is no feature"));
    }
  }
  for (const std::string& angle : wanted.sphere) {
    if (!has(feature_named(angle))) columns.push_back(feature_named(angle));
  }
  if (columns.empty()) throw Error(file.path() + ": has no column of numbers besides the target");
  columns.push_back(target);
  return columns;
}

Sphere sphere_among(const ColumnFile& file, const Columns& columns, const std::vector<std::string>& angles) {
  const auto place = [&](const std::string& name) {
    return std::find(columns.begin(), columns.end(), file.column(name)) - columns.begin();
  };
  const Sphere sphere{place(angles.at(0)), place(angles.at(1))};
  if (sphere.longitude != sphere.latitude) return sphere;
  throw Error(detail::text(file.path(), ": ", in_quotes(angles[0]), " is both the longitude and the latitude"));
}

Columns features_by_name(const ColumnFile& file, const KernelModel<double>& model) {
  Columns columns;
  std::set<std::size_t> taken;
  for (const ModelColumn& feature : model.features) {
    const std::optional<std::size_t> column = file.table()->named(feature.name);
    if (!column || !taken.insert(*column).second) {
      throw Error(detail::text(file.path(), ": has no column for the model's feature ", in_quotes(feature.name)));
    }
    columns.push_back(*column);
  }
  return columns;
}

Columns features_by_position(const ColumnFile& file, const KernelModel<double>& model) {
  Columns present = file.data_columns();
  const auto width = static_cast<Index>(present.size());
  std::vector<Index> positions;
  positions.reserve(model.features.size());
  for (const ModelColumn& feature : model.features) positions.push_back(feature.position);
  if (present.size() == positions.size() && width < model.table_columns &&
      std::is_sorted(positions.begin(), positions.end())) {
    return present;
  }

  // In a narrower table, what lay behind a missing target has moved.
  const Index last = *std::max_element(positions.begin(), positions.end());
  const auto lies_behind = [&](const ModelColumn& target) { return target.position > last; };
  if (last >= width ||
      (width < model.table_columns && !std::all_of(model.targets.begin(), model.targets.end(), lies_behind))) {
    std::string numbers;
    for (const Index position : positions) numbers += detail::text(numbers.empty() ? "" : ", ", position + 1);
    throw Error(detail::text(file.path(), ": a feature is missing or has moved: it has ", width,
                             width == 1 ? " column" : " columns", ", and the model took columns ", numbers, " of ",
                             model.table_columns, "; keep those columns, or give both tables a header"));
  }
  Columns columns;
  for (const Index position : positions) columns.push_back(present[position]);
  return columns;
}

/// A model may have names for only some of its features. Those that the table has must be where they were.
void check_known_names(const ColumnFile& file, const KernelModel<double>& model, const Columns& columns) {
  for (std::size_t j = 0; j < columns.size(); ++j) {
    const std::string& name = model.features[j].name;
    if (name.empty() || file.table()->named(name).value_or(columns[j]) == columns[j]) continue;
    throw Error(
        detail::text(file.path(), ": the feature ", in_quotes(name),
                     " has moved, and others have no names to find them by; keep the order of the training table"));
  }
}

/// It is found by its name or else, in a table as wide as the model's whose features have not moved, by its position.
std::optional<std::size_t> target_column(const ColumnFile& file, const KernelModel<double>& model,
                                         const Columns& features) {
  if (model.targets.size() != 1) return std::nullopt;
  const ModelColumn& target = model.targets[0];
  if (file.table() && file.table()->has_header() && !target.name.empty()) {
    // A name may differ from a feature's only in its letter case.
    const std::optional<std::size_t> found = file.table()->named(target.name);
    return std::count(features.begin(), features.end(), found) > 0 ? std::nullopt : found;
  }
  const Columns present = file.data_columns();
  if (static_cast<Index>(present.size()) != model.table_columns) return std::nullopt;
  for (std::size_t j = 0; j < features.size(); ++j) {
    if (features[j] != present[model.features[j].position]) return std::nullopt;
  }
  return present[target.position];
}

}  // namespace

TrainingTable read_training_table(const Communicator& communicator, const std::string& path,
                                  const TrainingColumns& wanted, const TableOptions& options,
                                  const std::optional<RowFilter>& filter) {
  WantedColumns asked{wanted.features, true};
  asked.names.push_back(wanted.target);
  asked.names.insert(asked.names.end(), wanted.sphere.begin(), wanted.sphere.end());
  if (filter) asked.names.push_back(filter->column);
  ColumnFile file(communicator, path, options, asked, filter);
  Sphere sphere;
  Columns columns;
  std::vector<std::string> names;
  std::vector<std::string> warnings = file.warnings();
  std::size_t first = 0;
  std::size_t end = 0;
  detail::on_first_rank(communicator, [&] {
    columns = training_columns(file, wanted, warnings);
    if (!wanted.sphere.empty()) sphere = sphere_among(file, columns, wanted.sphere);
    if (file.table()) names = file.table()->names(columns);
    // Positions leave out row labels, which another table may lack.
    const Columns data = file.data_columns();
    first = std::min(data.front(), *std::min_element(columns.begin(), columns.end()));
    end = data.back() + 1;
  });
  const Vector<double> numbers = file.read(columns);
  const Index count = numbers.columns();
  columns.resize(count);
  names.resize(count);
  std::vector<ModelColumn> described;
  for (Index j = 0; j < count; ++j) {
    described.push_back({detail::broadcast_text(communicator, names[j], 0),
                         detail::broadcast_value(communicator, static_cast<Index>(columns[j] - first), 0)});
  }
  return {numbers.column_window(0, count - 1),
          numbers.column_window(count - 1),
          described,
          detail::broadcast_value(communicator, static_cast<Index>(end - first), 0),
          warnings,
          wanted.sphere.empty() ? std::nullopt : std::optional(detail::broadcast_value(communicator, sphere, 0))};
}

FeatureTable read_features(const Communicator& communicator, const std::string& path, const KernelModel<double>& model,
                           const TableOptions& options, const std::optional<RowFilter>& filter) {
  WantedColumns wanted;
  for (const ModelColumn& feature : model.features) wanted.names.push_back(feature.name);
  const auto unnamed = static_cast<std::size_t>(std::count(wanted.names.begin(), wanted.names.end(), ""));
  ColumnFile file(communicator, path, options, wanted, filter);
  std::vector<std::string> warnings = file.warnings();
  Columns columns;
  std::vector<double> observed;
  detail::on_first_rank(communicator, [&] {
    const bool has_header = file.table() && file.table()->has_header();
    columns = has_header && unnamed == 0 ? features_by_name(file, model) : features_by_position(file, model);
    if (has_header) check_known_names(file, model, columns);
    // The target is only for scores, so nothing about it stops a prediction.
    try {
      const std::optional<std::size_t> target = target_column(file, model, columns);
      if (target && !file.table()) columns.push_back(*target);
      if (target && file.table()) observed = file.table()->numbers_with_gaps(*target);
    } catch (const Error& error) {
      warnings.push_back(detail::text("there are no scores: ", error.what()));
    }
  });
  const Vector<double> numbers = file.read(columns, observed);
  const auto count = static_cast<Index>(model.features.size());
  return {numbers.column_window(0, count), warnings,
          numbers.columns() > count ? std::optional(numbers.column_window(count)) : std::nullopt};
}

}  // namespace twill::formats
