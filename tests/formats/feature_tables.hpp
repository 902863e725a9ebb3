#pragma once

#include <twill/algorithms/data/redistribute_vector.hpp>
#include <twill/formats/feature_table.hpp>
#include <twill/tests/support/shared_folder.hpp>

namespace twill::test {

/// What a regression got from a table. The numbers go row by row, and only rank 0 has them and the warnings.
struct TableReading {
  std::vector<double> numbers;
  std::vector<std::string> warnings;
  std::string error;
};

class FeatureTables : public InSharedFolder {
 protected:
  /// Collective. As `predict` reads it, for a model fitted to these features and then a target.
  TableReading features(const std::string& content, const std::vector<std::string>& names = {"x", "z"},
                        const formats::TableOptions& options = {}) const {
    const Vector<double> none(Distribution(ranks, 0));
    const auto count = static_cast<Index>(names.size());
    KernelModel<double> model{Gaussian{1}, 0, none, none, {}, {{"y", count}}, count + 1};
    for (Index j = 0; j < count; ++j) model.features.push_back({names[j], j});
    return reading([&](TableReading& found) {
      const formats::FeatureTable table = formats::read_features(ranks, file("new.csv", content), model, options);
      found.warnings = table.warnings;
      add_rows(found, {gather(table.points)});
    });
  }

  /// Collective. As `fit` reads it, with the target last.
  TableReading training(const std::string& content, const std::string& target,
                        const std::vector<std::string>& names = {}, const formats::TableOptions& options = {}) const {
    return reading([&](TableReading& found) {
      const formats::TrainingTable table =
          formats::read_training_table(ranks, file("train.dat", content), {target, names}, options);
      found.warnings = table.warnings;
      add_rows(found, {gather(table.points), gather(table.values)});
    });
  }

  /// No `warning` means that there must be none.
  void expect_reading(const TableReading& found, const std::vector<double>& numbers,
                      const char* warning = nullptr) const {
    EXPECT_EQ(found.error, "");
    if (ranks.rank() != 0) return;
    EXPECT_EQ(found.numbers, numbers);
    if (warning == nullptr) {
      EXPECT_THAT(found.warnings, testing::IsEmpty());
    } else {
      EXPECT_THAT(found.warnings, testing::Contains(testing::HasSubstr(warning)));
    }
  }

 private:
  template <class Read>
  static TableReading reading(const Read& read) {
    TableReading found;
    try {
      read(found);
    } catch (const Error& error) {
      found.error = error.what();
    }
    return found;
  }

  static void add_rows(TableReading& found, const std::vector<HostMatrix<double>>& parts) {
    for (std::size_t i = 0; i < parts[0].extent(0); ++i) {
      for (const HostMatrix<double>& part : parts) {
        for (std::size_t j = 0; j < part.extent(1); ++j) found.numbers.push_back(part(i, j));
      }
    }
  }
};

}  // namespace twill::test
