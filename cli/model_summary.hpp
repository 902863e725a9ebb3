#pragma once

#include <iomanip>
#include <nlohmann/json_fwd.hpp>
#include <twill/algorithms/regression/gaussian_process.hpp>
#include <twill/core/detail/text.hpp>

// How `fit`, `predict` and `info` print what they know of a model.
namespace twill::cli {

/// A line of a summary.
template <class... Parts>
std::string titled(const char* title, const Parts&... parts) {
  return detail::text(std::left, std::setw(16), title, parts..., '\n');
}

template <class Item>
std::string listed(const std::vector<Item>& items) {
  std::string result;
  for (const Item& item : items) result += detail::text(result.empty() ? "" : ", ", item);
  return result;
}

/// Its name, or else its number.
std::string label_of(const ModelColumn& column);

std::string parameters_text(const KernelModel<double>& model);
nlohmann::ordered_json parameters_json(const KernelModel<double>& model);

}  // namespace twill::cli
