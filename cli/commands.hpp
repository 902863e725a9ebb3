#pragma once

#include <twill/cli/arguments.hpp>
#include <twill/cli/console.hpp>
#include <twill/comm/session.hpp>

// Each is collective, and throws a twill::Error on every rank or on none.
namespace twill::cli {

ExitStatus run(const Console& console, const MultiplyArguments& arguments);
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

}  // namespace twill::cli
