#include <csignal>
#include <iostream>
#include <twill/cli/commands.hpp>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/shared_file.hpp>
#include <twill/comm/session.hpp>
#include <twill/core/detail/free_memory.hpp>
#include <twill/core/error.hpp>
#include <twill/perf/cases/all_cases.hpp>

namespace twill::cli {
namespace {

/// Starts MPI alone, to learn which rank prints.
int reply_once(const Reply& reply) {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) (reply.status == done ? std::cout : std::cerr) << reply.text << std::flush;
  MPI_Finalize();
  return reply.status;
}

/// MPI's higher levels cost a little in every call.
ThreadLevel wanted_thread_level(const Arguments& arguments) {
  if (const auto* helmholtz = std::get_if<HelmholtzArguments>(&arguments.command)) return thread_level_for(*helmholtz);
  const auto* study = std::get_if<StudyArguments>(&arguments.command);
  return study != nullptr && perf::compares_threading_styles(*study) ? ThreadLevel::multiple : ThreadLevel::funneled;
}

/// A signal that ends the program leaves no half-written file. One that is ignored, as under nohup, stays so.
void clean_up_on_signals() {
  const auto end_cleanly = [](int number) {
    detail::remove_unfinished_files();
    std::signal(number, SIG_DFL);
    std::raise(number);
  };
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGPIPE}) {
    if (const auto earlier = std::signal(number, end_cleanly); earlier != SIG_DFL) std::signal(number, earlier);
  }
}

struct RunCommand {
  const Console& console;

  ExitStatus operator()(const Reply& reply) const { return reply.status; }

  template <class Command>
  ExitStatus operator()(const Command& command) const {
    try {
      detail::agree_on_machine(console.world());
      return run(console, command);
    } catch (const SystemError& error) {
      console.error(error.what());
      return failed;
    } catch (const detail::LocalShortage&) {
      throw;
    } catch (const Error& error) {
      console.error(error.what());
      return bad_input;
    }
  }
};

}  // namespace
}  // namespace twill::cli

int main(int argc, char** argv) {
  namespace cli = twill::cli;
  // A limit on file size then fails a write, as a full disk does, and the partial file is removed.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const cli::Arguments arguments = cli::parse_arguments(argc, argv);
    if (const auto* reply = std::get_if<cli::Reply>(&arguments.command)) return cli::reply_once(*reply);
    const twill::Session session(argc, argv, {cli::wanted_thread_level(arguments)});
    cli::clean_up_on_signals();
    const cli::Console console(twill::Communicator(MPI_COMM_WORLD), arguments.json);
    return std::visit(cli::RunCommand{console}, arguments.command);
  } catch (const std::exception& error) {
    // Other ranks may not have met this. Leaving without MPI_Finalize makes the launcher end them.
    const std::optional<std::string> shortage = twill::detail::out_of_memory_text(error);
    std::cerr << "twill: " + shortage.value_or(error.what()) + '\n';
    return shortage ? cli::bad_input : cli::failed;
  }
}
