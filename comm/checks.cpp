#include <cmath>
#include <cstdio>
#include <limits>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/comm/print.hpp>
#include <twill/comm/reduce.hpp>
#include <twill/core/detail/free_memory.hpp>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>
#include <twill/core/launch.hpp>

namespace twill {
namespace detail {
namespace {

enum class Failure : char { bad_input = 'e', system = 's' };

/// The failure's kind, then its message.
std::string attempt(const std::function<void()>& work) {
  try {
    if (work) work();
    return {};
  } catch (const SystemError& error) {
    return text(static_cast<char>(Failure::system), error.what());
  } catch (const Error& error) {
    return text(static_cast<char>(Failure::bad_input), error.what());
  } catch (const std::exception& error) {
    const std::optional<std::string> shortage = out_of_memory_text(error);
    return text(static_cast<char>(shortage ? Failure::bad_input : Failure::system), shortage.value_or(error.what()));
  }
}

[[noreturn]] void throw_failure(const std::string& failure) {
  if (failure[0] == static_cast<char>(Failure::system)) throw SystemError(failure.substr(1));
  throw Error(failure.substr(1));
}

[[noreturn]] void throw_disagreement(const Communicator& communicator, const char* call,
                                     const CollectiveArgument& argument) {
  constexpr std::size_t most_listed = 4;
  std::vector<std::pair<std::string, std::vector<int>>> groups;
  int rank = 0;
  for (const std::string& value : all_gather_text(communicator, text(std::setprecision(17), argument.value))) {
    const auto group = std::find_if(groups.begin(), groups.end(), [&](const auto& g) { return g.first == value; });
    (group == groups.end() ? groups.emplace_back(value, std::vector<int>()) : *group).second.push_back(rank++);
  }
  std::string message = text(call, ": ranks disagree on ", argument.name);
  if (argument.owner != nullptr) message += text(" of ", argument.owner);
  for (std::size_t i = 0; i < std::min(groups.size(), most_listed); ++i) {
    const auto& ranks = groups[i].second;
    message +=
        text(i == 0 ? ": " : "; ", groups[i].first, ranks.size() == 1 ? " on rank " : " on ranks ", range_list(ranks));
  }
  throw Error(groups.size() > most_listed ? message + "; and others" : message);
}

}  // namespace
}  // namespace detail

void agree(const Communicator& communicator, const char* call, const std::vector<CollectiveArgument>& arguments,
           const std::function<void()>& check) {
  using namespace detail;
  const std::string failure = attempt(check);

  // The maximum of each value and of its negative gives both extremes. The last entry finds the lowest failing rank.
  std::vector<double> extremes;
  extremes.reserve(2 * arguments.size() + 1);
  for (const CollectiveArgument& argument : arguments) {
    const double value = std::isnan(argument.value) ? std::numeric_limits<double>::infinity() : argument.value;
    extremes.insert(extremes.end(), {value, -value});
  }
  extremes.push_back(failure.empty() ? -communicator.size() : -communicator.rank());
  begin_reduce(communicator, buffer_at(extremes.data(), extremes.size()), Number::float64, Reduction::max, every_rank)
      .finish();

  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (extremes[2 * i] != -extremes[2 * i + 1]) throw_disagreement(communicator, call, arguments[i]);
  }
  const int failing_rank = static_cast<int>(-extremes.back());
  if (failing_rank < communicator.size()) throw_failure(broadcast_text(communicator, failure, failing_rank));
}

void detail::agree_to_compute(const Communicator& communicator, const char* call,
                              const std::vector<CollectiveArgument>& arguments, const std::function<void()>& check) {
  // Tuned sizes shape the messages.
  std::vector<CollectiveArgument> with_machine = arguments;
  with_machine.emplace_back("the checksum of TWILL_MACHINE's file (0 for none, or a bad one)", machine_checksum());
  agree(communicator, call, with_machine, [&] {
    require_usable_kokkos();
    machine_description();
    if (check) check();
  });
}

void detail::agree_on_machine(const Communicator& communicator) {
  // A rank's own reason says more than a checksum that differs.
  on_every_rank(communicator, [] { machine_description(); });
  agree_to_compute(communicator, "TWILL_MACHINE", {});
}

void on_every_rank(const Communicator& communicator, const std::function<void()>& work) {
  agree(communicator, "", {}, work);
}

void detail::on_first_rank(const Communicator& communicator, const std::function<void()>& work) {
  agree(communicator, "", {}, communicator.rank() == 0 ? work : nullptr);
}

void abort_on_error(const Communicator& communicator, const std::function<void()>& work) {
  using namespace detail;
  const std::string failure = attempt(work);
  if (failure.empty()) return;
  if (communicator.size() == 1) throw_failure(failure);
  std::fprintf(stderr, "twill: rank %d: %s\n", communicator.rank(), failure.c_str() + 1);
  MPI_Abort(communicator.handle(), failure[0] == static_cast<char>(Failure::system) ? 1 : 2);
}

}  // namespace twill
