#include <list>
#include <map>
#include <sstream>
#include <twill/comm/detail/host_values.hpp>
#include <twill/comm/print.hpp>

namespace twill {
namespace {

struct MergedLine {
  std::string text;
  std::vector<int> ranks;
};

std::string with_ranks(const MergedLine& line) {
  const std::string placeholder = "{ranks}";
  const std::string ranks = detail::range_list(line.ranks);
  std::string text = line.text;
  std::size_t place = text.find(placeholder);
  if (place == std::string::npos) return '[' + ranks + "] " + text;
  for (; place != std::string::npos; place = text.find(placeholder, place))
    text.replace(place, placeholder.size(), ranks);
  return text;
}

}  // namespace

std::string detail::range_list(const std::vector<int>& numbers) {
  std::string list;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    list += (first == 0 ? "" : ",") + std::to_string(numbers[first]);
    if (last > first) list += '-' + std::to_string(numbers[last]);
  }
  return list;
}

std::string detail::merge_lines(const std::vector<std::string>& texts) {
  std::list<MergedLine> merged;
  // A line that a rank repeats is another line each time.
  std::map<std::pair<std::string, int>, std::list<MergedLine>::iterator> known;
  for (int rank = 0; rank < static_cast<int>(texts.size()); ++rank) {
    std::map<std::string, int> repeats;
    std::list<MergedLine> fresh;
    std::istringstream lines(texts[rank]);
    for (std::string line; std::getline(lines, line);) {
      const std::pair key(line, repeats[line]++);
      if (const auto shared = known.find(key); shared != known.end()) {
        shared->second->ranks.push_back(rank);
        merged.splice(shared->second, fresh);  // keeps this rank's own lines ahead of it
      } else {
        known.emplace(key, fresh.insert(fresh.end(), {line, {rank}}));
      }
    }
    merged.splice(merged.end(), fresh);
  }
  std::string result;
  for (const MergedLine& line : merged) result += with_ranks(line) + '\n';
  return result;
}

void print_merged(const Communicator& communicator, const std::string& text, std::ostream& out) {
  const std::vector<std::string> texts = detail::gather_text(communicator, text, 0);
  if (communicator.rank() == 0) out << detail::merge_lines(texts) << std::flush;
}

}  // namespace twill
