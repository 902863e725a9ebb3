#include <algorithm>
#include <boost/tokenizer.hpp>
#include <twill/formats/table_cells.hpp>
#include <twill/formats/table_records.hpp>
#include <twill/formats/text_file.hpp>

namespace twill::formats {
namespace {

bool is_comment(std::string_view line) {
  line = trimmed(line);
  if (line.substr(0, 3) == "```") return true;  // the fence of a block pasted from Markdown
  if (line.empty() || (line[0] != '#' && line[0] != '%')) return false;
  // A row may start with a spreadsheet's #N/A, and must not vanish. A line of nothing but hashes is a ruler.
  return line.find_first_not_of('#') == std::string_view::npos ||
         !marks_missing_number(line.substr(0, line.find_first_of(",;\t ")));
}

/// Appends a line to a record, and says whether it ends within quotes. Only a cell's first character can open them.
/// Other quotation marks, as in 5" or a doubled one, become apostrophes, which the tokenizer leaves alone.
bool append_line(std::string& record, std::string_view line, bool within_quotes) {
  for (std::size_t i = 0; i < line.size(); ++i) {
    char letter = line[i];
    if (letter == '"') {
      const bool doubled = within_quotes && line.substr(i + 1, 1) == "\"";
      const bool starts_cell = i == 0 || std::string_view(",;\t ").find(line[i - 1]) != std::string_view::npos;
      if (doubled || (!within_quotes && !starts_cell)) {
        letter = '\'';
        i += doubled ? 1 : 0;
      } else {
        within_quotes = !within_quotes;
      }
    }
    record += letter;
  }
  return within_quotes;
}

struct SeparatorScore {
  /// Records of numbers alone.
  std::int64_t clean_records = 0;
  /// The length of all cells that are numbers. With the wrong separator, pieces of numbers stick together.
  std::size_t numeric_length = 0;
  bool splits = false;
};

SeparatorScore score_separator(const std::vector<Record>& records, char separator) {
  constexpr std::size_t sample = 50;
  SeparatorScore score;
  // From the end, away from titles.
  for (std::size_t i = records.size() - std::min(records.size(), sample); i < records.size(); ++i) {
    const std::vector<std::string> cells = split_cells(records[i], separator);
    bool clean = true;
    for (const std::string& cell : cells) {
      const bool is_number = parse_cell(cell).has_value();
      clean = clean && (is_number || cell.empty());
      if (is_number) score.numeric_length += cell.size() + 1;
      score.splits = score.splits || (is_number && records[i].text.find(separator) != std::string::npos);
    }
    score.clean_records += clean ? 1 : 0;
  }
  return score;
}

}  // namespace

std::vector<Record> split_records(const std::string& path, std::string_view text) {
  std::vector<Record> records;
  for (std::int64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (is_comment(line)) continue;
    Record record{number, {}};
    for (bool open = append_line(record.text, line, false); open; ++number) {
      if (text.empty()) fail_at(path, record.line, ": a quotation mark is never closed");
      record.text += ' ';
      open = append_line(record.text, take_line(text), true);
    }
    if (record.text.find_first_not_of(",;\t \"") != std::string::npos) records.push_back(std::move(record));
  }
  return records;
}

char find_separator(std::vector<Record>& records, char preferred) {
  if (!records.empty() && records[0].text.size() > 4 && lower_case(records[0].text.substr(0, 4)) == "sep=") {
    const char declared = records[0].text[4];
    records.erase(records.begin());
    return declared;
  }
  char best = preferred;
  SeparatorScore best_score;
  for (const char separator : {preferred, '\t', ';', ',', '|'}) {
    const SeparatorScore score = score_separator(records, separator);
    if (!score.splits || score.numeric_length <= best_score.numeric_length) continue;
    best = separator;
    best_score = score;
  }
  const SeparatorScore blanks = score_separator(records, ' ');
  return blanks.splits && (!best_score.splits || blanks.clean_records > best_score.clean_records) ? ' ' : best;
}

std::vector<std::string> split_cells(const Record& record, char separator) {
  // No escape character: a backslash in a cell is text.
  const boost::escaped_list_separator<char> rules("", separator == ' ' ? " \t" : std::string(1, separator), "\"");
  std::vector<std::string> cells;
  for (const std::string& cell : boost::tokenizer<boost::escaped_list_separator<char>>(record.text, rules)) {
    if (separator != ' ' || !cell.empty()) cells.emplace_back(trimmed(cell));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

}  // namespace twill::formats
