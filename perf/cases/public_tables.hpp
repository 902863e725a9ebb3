#pragma once

#include <twill/algorithms/data/redistribute_vector.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/formats/matrix_reader.hpp>

namespace twill::perf {

/// A public data set, whose features come first and then its target.
struct PublicTable {
  const char* file;
  Index features;
  /// Without a column after the target that marks the training rows, every tenth row is held out.
  bool marks_training;
};

inline constexpr PublicTable protein_table{"protein.txt", 9, false};
inline constexpr PublicTable modis_table{"modis-temperatures.csv", 2, true};

struct Split {
  struct Rows {
    Vector<double> points;
    Vector<double> values;
  };
  Rows training;
  Rows test;
};

/// Collective.
inline Split read_split(const Communicator& ranks, const std::string& folder, const PublicTable& set) {
  formats::MatrixReader file(ranks, folder + '/' + set.file);
  if (file.columns() != set.features + (set.marks_training ? 2 : 1)) {
    throw Error(detail::text(file.path(), ": has ", file.columns(), " columns, and so is not the public data set"));
  }
  const formats::ParsedMatrix table = file.read_on_every_rank(ranks);
  const auto rows_for = [&](bool training) {
    std::vector<Index> kept;
    for (Index i = 0; i < table.rows; ++i) {
      const bool trains = set.marks_training ? table.dense[(set.features + 1) * table.rows + i] == 1 : i % 10 != 9;
      if (trains == training) kept.push_back(i);
    }
    const HostMatrix<double> whole("twill::perf::table", kept.size(), set.features + 1);
    for (Index j = 0; j <= set.features; ++j) {
      for (std::size_t i = 0; i < kept.size(); ++i) whole(i, j) = table.dense[j * table.rows + kept[i]];
    }
    const Vector<double> rows(Distribution(ranks, detail::row_count(whole)), set.features + 1);
    scatter(whole, rows);
    return Split::Rows{rows.column_window(0, set.features), rows.column_window(set.features)};
  };
  return {rows_for(true), rows_for(false)};
}

}  // namespace twill::perf
