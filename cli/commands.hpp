#pragma once

#include <twill/algorithms/dense/dense_options.hpp>
#include <twill/cli/arguments.hpp>
#include <twill/cli/console.hpp>
#include <twill/comm/session.hpp>
#include <twill/core/error.hpp>
#include <typeinfo>

// Each is collective, and throws a twill::Error on every rank or on none.
namespace twill::cli {

ExitStatus run(const Console& console, const MultiplyArguments& arguments);
ExitStatus run(const Console& console, const SolveArguments& arguments);
ExitStatus run(const Console& console, const EigArguments& arguments);
ExitStatus run(const Console& console, const KronArguments& arguments);
ExitStatus run(const Console& console, const KronGridArguments& arguments);
ExitStatus run(const Console& console, const HelmholtzArguments& arguments);
ExitStatus run(const Console& console, const FitArguments& arguments);
ExitStatus run(const Console& console, const PredictArguments& arguments);
ExitStatus run(const Console& console, const InfoArguments& arguments);
ExitStatus run(const Console& console, const StudyArguments& options);

/// Local. What to ask of MPI before it starts.
ThreadLevel thread_level_for(const HelmholtzArguments& arguments);

/// Returns work(). Where that refuses a file's content, the message starts with the path in place of the library's
/// call.
template <class Work>
auto naming_file(const std::string& path, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (typeid(error) != typeid(Error) && typeid(error) != typeid(PivotError)) throw;
    const std::string message = error.what();
    const std::size_t colon = message.find(": ");
    throw Error(path + ": " + message.substr(colon == std::string::npos ? 0 : colon + 2));
  }
}

}  // namespace twill::cli
