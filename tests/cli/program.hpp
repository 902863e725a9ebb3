#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <iterator>
#include <nlohmann/json.hpp>
#include <sstream>
#include <twill/tests/support/folder.hpp>

// Runs the program as a user does. CTest gives its path, any launcher and the rank count in the environment.
namespace twill::test {

struct Outcome {
  int status;
  std::string out;
  std::string err;

  nlohmann::json json() const { return nlohmann::json::parse(out); }
};

inline std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

inline std::vector<std::string> lines_starting(const std::string& start, const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    if (line.rfind(start, 0) == 0) lines.push_back(line);
  }
  return lines;
}

inline std::vector<double> numbers_in(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<double>(stream), {}};
}

class Program : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder); }

  Outcome twill(const std::string& arguments, const std::string& before = "") const {
    return launch(environment("TWILL_PROGRAM"), arguments, before);
  }

  Outcome example(const std::string& name, const std::string& arguments = "") const {
    return launch(environment("TWILL_EXAMPLES") + "/example_" + name, arguments);
  }

  /// `before` is shell text that precedes the command. A hang ends with status 124.
  Outcome launch(const std::string& program, const std::string& arguments, const std::string& before = "") const {
    const std::string command = "cd '" + folder.string() + "' && " + before + " timeout 240 " +
                                environment("TWILL_LAUNCHER") + " '" + program + "' " + arguments +
                                " >stdout 2>stderr </dev/null";
    const int status = std::system(command.c_str());
    return {WEXITSTATUS(status), content_of(folder / "stdout"), content_of(folder / "stderr")};
  }

  /// The launcher adds lines of its own, but the program prints one.
  void expect_failure(const Outcome& outcome, int status, const std::string& part) const {
    EXPECT_EQ(outcome.status, status) << outcome.err;
    EXPECT_THAT(lines_starting("twill: ", outcome.err), testing::ElementsAre(testing::HasSubstr(part)));
    EXPECT_EQ(outcome.out, "");
  }

  const std::filesystem::path folder = new_folder();
  const int ranks = std::stoi(environment("TWILL_RANKS"));
};

}  // namespace twill::test
