#include <unistd.h>

#include <Kokkos_Timer.hpp>
#include <iostream>
#include <nlohmann/json.hpp>
#include <twill/cli/console.hpp>
#include <twill/comm/print.hpp>
#include <twill/core/detail/text.hpp>

namespace twill::cli {

Console::Console(Communicator world, bool json) : world_(std::move(world)), json_(json) {}

void Console::say(const std::string& text) const {
  progress("");
  if (world_.rank() == 0 && !json_) std::cout << text << std::flush;
}

void Console::answer(const nlohmann::ordered_json& object) const {
  progress("");
  // A file's name need not be UTF-8.
  if (world_.rank() == 0 && json_)
    std::cout << object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) << std::endl;
}

bool Console::shows_progress() const {
  return world_.rank() == 0 && isatty(STDERR_FILENO) != 0;
}

void Console::progress(const std::string& activity) const {
  if (shows_progress()) std::cerr << "\r\033[K" << activity << std::flush;
}

std::function<void(const SolveProgress&)> Console::iteration_progress() const {
  if (!shows_progress()) return {};
  return [this, last = 0.0, timer = std::make_shared<Kokkos::Timer>()](const SolveProgress& step) mutable {
    if (timer->seconds() < last + 0.2) return;
    last = timer->seconds();
    progress(detail::text("iteration ", step.iteration, ", residual ", step.residual));
  };
}

std::function<void(const SetUpProgress&)> Console::set_up_progress() const {
  if (!shows_progress()) return {};
  return [this, last = std::string()](const SetUpProgress& now) mutable {
    const std::string line =
        now.share ? detail::text(now.activity, ", ", static_cast<int>(100 * *now.share), '%') : now.activity;
    if (line != last) progress(line);
    last = line;
  };
}

std::function<void(const EstimationProgress&)> Console::estimation_progress() const {
  if (!shows_progress()) return {};
  return [this](const EstimationProgress& step) {
    progress(detail::text(name(step.kernel), ", iteration ", step.iteration, ", log likelihood ", std::fixed,
                          std::setprecision(2), step.log_likelihood,
                          step.neighbours > 0 ? detail::text(" with ", step.neighbours, " neighbours") : ""));
  };
}

void Console::error(const std::string& message) const {
  progress("");
  if (world_.rank() == 0) std::cerr << "twill: " + message + '\n';
}

void Console::warn(const std::vector<std::string>& warnings) const {
  std::string lines;
  for (const std::string& warning : warnings) lines += "warning: " + warning + ".\n";
  progress("");
  print_merged(world_, lines, std::cerr);
}

}  // namespace twill::cli
