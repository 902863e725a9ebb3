#include <algorithm>
#include <cmath>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/perf/report.hpp>

namespace twill::perf {
namespace {

using detail::text;

// Raise it when a column changes, and keep reading the files of every earlier number.
constexpr double schema = 1;
constexpr double giga = 1e9;

double work_of(const Problem& problem) {
  return problem.flops > 0 ? problem.flops : problem.memory_bytes;
}

std::string unit_of(const Problem& problem) {
  return problem.flops > 0 ? "GFLOP/s" : "GB/s";
}

/// The roofline: the FMA peak, unless memory cannot feed it.
double ceiling_for(const Ceilings& ceilings, const Problem& problem) {
  const double bandwidth = std::max(ceilings.triad, ceilings.case_bandwidth);
  if (problem.flops == 0) return bandwidth;
  return std::min(ceilings.fma_peak, bandwidth * problem.flops / problem.memory_bytes);
}

/// As in a URL, so that it is one word.
std::string percent_encoded(const std::string& words) {
  std::string encoded;
  for (const char letter : words) {
    const int code = static_cast<unsigned char>(letter);
    const bool is_plain = code > ' ' && letter != '%' && letter != '=';
    encoded += is_plain ? text(letter) : text('%', std::uppercase, std::hex, std::setw(2), std::setfill('0'), code);
  }
  return encoded;
}

std::string fixed(double value, int decimals) {
  return text(std::fixed, std::setprecision(decimals), value);
}

template <class... Cells>
std::string table_line(const std::string& label, const std::string& remark, const Cells&... cells) {
  return text(std::left, std::setw(28), label, std::right, text(std::setw(11), cells)..., "  ", remark, '\n');
}

/// "name=value", with `between` after every fourth and a space after the others.
std::string details_text(const std::vector<Detail>& details, int digits, const char* between) {
  std::string result;
  for (std::size_t i = 0; i < details.size(); ++i) {
    const double value = details[i].value;
    result += text(i == 0       ? ""
                   : i % 4 == 0 ? between
                                : " ",
                   details[i].name, '=', std::setprecision(value == std::floor(value) ? 17 : digits), value);
  }
  return result;
}

}  // namespace

Row make_row(const Conditions& conditions, const std::string& name, const Problem& problem, const Contender& contender,
             const Measurement& measurement) {
  const Ceilings& ceilings = conditions.ceilings;
  const Setup& setup = conditions.setup;
  const double rate = work_of(problem) / measurement.median;
  std::vector<Detail> figures = measurement.details;
  if (measurement.counts) {
    const std::vector<Detail> counted = details_of_counts(*measurement.counts, conditions.precision == "single");
    figures.insert(figures.end(), counted.begin(), counted.end());
  }
  if (ceilings.case_bandwidth > 0)
    figures.push_back({"ceiling_gbytes_per_second", std::max(ceilings.triad, ceilings.case_bandwidth) / giga});
  std::string details = details_text(figures, 7, " ");
  const auto add_words = [&](const char* key, const std::string& words) {
    if (!words.empty()) details += text(details.empty() ? "" : " ", key, '=', percent_encoded(words));
  };
  if (!contender.is_peer) add_words("machine", detail::machine_description().name);
  add_words("label", conditions.label);
  const auto if_known = [](bool known, double value) { return known ? Value(value) : Value(); };
  return {{"problem", name},
          {"application", contender.application},
          {"platform", conditions.platform},
          {"fom", rate / giga},
          {"date", conditions.date},
          {"unit", unit_of(problem)},
          {"median_seconds", measurement.median},
          {"min_seconds", measurement.minimum},
          {"max_seconds", measurement.maximum},
          {"error", measurement.error},
          {"ceiling_share", if_known(!problem.has_nominal_flops, rate / ceiling_for(ceilings, problem))},
          {"messages_per_rank", if_known(!contender.is_peer, measurement.messages)},
          {"bytes_per_rank", if_known(!contender.is_peer, measurement.bytes)},
          {"algorithm", measurement.algorithm},
          {"backend", setup.backend},
          {"ranks", static_cast<double>(contender.ranks > 0 ? contender.ranks : conditions.ranks)},
          {"threads", static_cast<double>(contender.threads > 0 ? contender.threads : conditions.threads)},
          {"precision", conditions.precision},
          {"flops", problem.flops},
          {"memory_bytes", problem.memory_bytes},
          {"fma_peak_gflops", ceilings.fma_peak / giga},
          {"local_gemm_gflops", ceilings.local_gemm / giga},
          {"triad_gbytes_per_second", ceilings.triad / giga},
          {"ping_pong_seconds", if_known(conditions.ranks > 1, ceilings.latency)},
          {"ping_pong_gbytes_per_second", if_known(conditions.ranks > 1, ceilings.bandwidth / giga)},
          {"details", details},
          {"versions", text("Twill ", setup.twill, "; Kokkos ", setup.kokkos, "; Kokkos Kernels ", setup.kokkos_kernels,
                            "; ", setup.mpi, "; ", setup.blas, "; ", setup.compiler)},
          {"schema", schema}};
}

std::string conditions_text(const Conditions& conditions) {
  const Ceilings& ceilings = conditions.ceilings;
  std::string result =
      text("Twill ", conditions.setup.twill, " on ", conditions.platform, ": ", conditions.setup.backend, ", ",
           conditions.ranks, conditions.ranks == 1 ? " rank x " : " ranks x ", conditions.threads,
           conditions.threads == 1 ? " thread, " : " threads, ", conditions.precision,
           " precision\nBLAS: ", conditions.setup.blas, "\nCeilings: FMA peak ", fixed(ceilings.fma_peak / giga, 1),
           " GFLOP/s, local gemm ", fixed(ceilings.local_gemm / giga, 1), " GFLOP/s, triad ",
           fixed(ceilings.triad / giga, 1), " GB/s");
  if (conditions.ranks > 1) {
    result += text(", ping-pong ", fixed(ceilings.latency * 1e6, 2), " us and ", fixed(ceilings.bandwidth / giga, 1),
                   " GB/s");
  }
  return result + "\nSpeed-up: how many times faster a case's first row is than this one.\n";
}

std::string results_text(const Conditions& conditions, const std::string& name, const Problem& problem,
                         const std::vector<Measurement>& measurements) {
  std::string result = '\n' + table_line(name, "algorithm", "median ms", unit_of(problem), "of ceiling", "speed-up",
                                         "error", "sent/rank");
  bool passes_ceiling = false;
  for (std::size_t i = 0; i < measurements.size(); ++i) {
    const Contender& contender = problem.contenders[i];
    const Measurement& measured = measurements[i];
    const std::string error = text(std::scientific, std::setprecision(1), measured.error);
    if (!measured.right) {
      result += text("  ", contender.application, ": WRONG RESULT, error ", error, '\n');
      continue;
    }
    const double rate = work_of(problem) / measured.median;
    const double share = problem.has_nominal_flops ? 0 : rate / ceiling_for(conditions.ceilings, problem);
    passes_ceiling = passes_ceiling || share > 1;
    result += table_line("  " + contender.application, measured.algorithm, fixed(measured.median * 1e3, 2),
                         fixed(rate / giga, rate < 1e6 * giga ? 1 : 0),
                         problem.has_nominal_flops ? "" : fixed(100 * share, 0) + (share > 1 ? "%*" : "%"),
                         measurements[0].right ? fixed(measured.median / measurements[0].median, 2) : "", error,
                         contender.is_peer ? "" : detail::byte_count_text(measured.bytes));
    if (problem.prints_details && !measured.details.empty()) {
      result += "      " + details_text(measured.details, 3, "\n      ") + '\n';
    }
    if (measured.counts) result += counts_text(*measured.counts);
  }
  if (passes_ceiling) result += "  (* the ceiling is a measurement too, and came out lower than this run)\n";
  for (const std::string& note : problem.notes) result += "  (" + note + ")\n";
  return result;
}

}  // namespace twill::perf
