#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <twill/algorithms/regression/gaussian_process.hpp>
#include <twill/comm/communicator.hpp>
#include <vector>

namespace twill::cli {

/// All of the program's printing. Every rank may call it, and rank 0 speaks.
class Console {
 public:
  Console(Communicator world, bool json);

  const Communicator& world() const { return world_; }

  bool answers_in_json() const { return json_; }

  /// To standard output, unless JSON was asked for.
  void say(const std::string& text) const;

  /// To standard output, if JSON was asked for.
  void answer(const nlohmann::ordered_json& object) const;

  /// To standard error, on a terminal only, until the next thing is printed.
  void progress(const std::string& activity) const;

  /// Shows a solve's residual that way, a few times a second. Elsewhere it is empty, since a callback makes the host
  /// wait for a device in every step.
  std::function<void(const SolveProgress&)> iteration_progress() const;

  /// The same for what precedes a kernel solve's iterations.
  std::function<void(const SetUpProgress&)> set_up_progress() const;

  /// The same for each step of a search for parameters.
  std::function<void(const EstimationProgress&)> estimation_progress() const;

  void error(const std::string& message) const;

  /// Collective. Every rank's warnings, merged, to standard error.
  void warn(const std::vector<std::string>& warnings) const;

 private:
  bool shows_progress() const;

  Communicator world_;
  bool json_;
};

}  // namespace twill::cli
