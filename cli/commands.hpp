#pragma once

#include <twill/cli/arguments.hpp>
#include <twill/cli/console.hpp>

// Each is collective, and throws a twill::Error on every rank or on none.
namespace twill::cli {

ExitStatus run(const Console& console, const MultiplyArguments& arguments);
ExitStatus run(const Console& console, const EigArguments& arguments);
ExitStatus run(const Console& console, const KronArguments& arguments);
ExitStatus run(const Console& console, const KronGridArguments& arguments);
ExitStatus run(const Console& console, const InfoArguments& arguments);
ExitStatus run(const Console& console, const perf::StudyOptions& options);

}  // namespace twill::cli
