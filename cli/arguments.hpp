#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <twill/formats/table_options.hpp>
#include <twill/perf/study_options.hpp>
#include <variant>
#include <vector>

// The command line, parsed. It needs neither MPI nor Kokkos, so help works on a login node.
namespace twill::cli {

enum ExitStatus { done = 0, failed = 1, bad_input = 2, tolerance_not_met = 3 };

struct MultiplyArguments {
  std::string a;
  std::string b;
  std::string output;
  bool transpose_a = false;
  bool transpose_b = false;
  std::string algorithm = "auto";
  /// 0 leaves the choice to the program.
  int grid_rows = 0;
  int grid_columns = 0;
  std::int64_t block = 0;
  formats::TableOptions tables;
};

struct SolveArguments {
  std::string a;
  std::string b;
  std::string output;
  int grid_rows = 0;
  int grid_columns = 0;
  std::int64_t block = 0;
  formats::TableOptions tables;
};

struct EigArguments {
  std::string matrix;
  std::string values;
  std::optional<std::string> vectors;
  /// How many of the lowest; 0 for all.
  std::int64_t first = 0;
  /// Empty, or the ends of an interval.
  std::vector<double> between;
  std::optional<std::string> overlap;
  double overlap_threshold = 0;
  std::string reduction = "auto";
  std::string tridiagonal = "auto";
  int grid_rows = 0;
  int grid_columns = 0;
  std::int64_t block = 0;
  formats::TableOptions tables;
};

struct KronArguments {
  std::vector<std::string> factors;
  std::string vector;
  std::string output;
  bool transpose = false;
  std::string algorithm = "auto";
  std::vector<int> grid;
  formats::TableOptions tables;
};

struct KronGridArguments {
  std::vector<int> sizes;
  int ranks = 0;
  std::string search = "best";
};

struct HelmholtzArguments {
  /// The model problem's size, unless f comes from a file.
  std::vector<int> size;
  std::optional<std::string> rhs;
  std::optional<std::string> coefficient;
  /// For all sides, for each axis, or for each end of each.
  std::vector<std::string> boundaries;
  std::optional<std::string> output;
  double alpha = 0;
  /// Empty if not given, as `acceleration` and `threading` are.
  std::string method;
  std::string acceleration;
  std::optional<double> omega;
  std::optional<std::int64_t> sweeps;
  std::optional<std::int64_t> restart;
  std::optional<double> tolerance;
  std::string threading;
  std::vector<int> grid;
  formats::TableOptions tables;
};

struct FitArguments {
  std::string table;
  std::string model;
  std::string target;
  /// Empty for every other column of numbers.
  std::vector<std::string> features;
  bool standardize = false;
  /// Each of these is empty if not given.
  std::string kernel;
  std::vector<double> length_scales;
  std::optional<double> ridge;
  std::string anisotropy;
  std::string trend;
  std::vector<std::string> sphere;
  std::optional<formats::RowFilter> where;
  std::string method = "auto";
  std::string preconditioner = "auto";
  /// 0 leaves each of these to the library.
  std::int64_t rank = 0;
  int neighbours = 0;
  int likelihood_neighbours = 0;
  std::int64_t max_iterations = 0;
  std::optional<double> tolerance;
  formats::TableOptions tables;
};

struct PredictArguments {
  std::string model;
  std::string table;
  std::string output;
  std::optional<std::string> deviation;
  std::optional<formats::RowFilter> where;
  std::string method = "auto";
  formats::TableOptions tables;
};

struct InfoArguments {
  std::optional<std::string> model;
};

struct StudyArguments : perf::StudyOptions {
  /// Searches for this machine's sizes instead, and writes them to `output`.
  bool tunes = false;
  std::string output;
};

/// Help, the version, or a usage error.
struct Reply {
  std::string text;
  ExitStatus status;
};

struct Arguments {
  std::variant<Reply, MultiplyArguments, SolveArguments, EigArguments, KronArguments, KronGridArguments,
               HelmholtzArguments, FitArguments, PredictArguments, InfoArguments, StudyArguments>
      command;
  bool json = false;
};

/// The parser has checked the word, so the enumerators from 0 on come to it.
template <class Choice>
Choice choice_named(const std::string& word) {
  int value = 0;
  while (word != name(static_cast<Choice>(value))) ++value;
  return static_cast<Choice>(value);
}

/// Passes over the arguments that start with "--kokkos-".
Arguments parse_arguments(int argc, const char* const* argv);

}  // namespace twill::cli
