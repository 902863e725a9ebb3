#include <Kokkos_Timer.hpp>
#include <nlohmann/json.hpp>
#include <numeric>
#include <twill/algorithms/kronecker/kronecker_options.hpp>
#include <twill/cli/commands.hpp>
#include <twill/core/detail/text.hpp>

namespace twill::cli {

ExitStatus run(const Console& console, const KronGridArguments& arguments) {
  const Kokkos::Timer timer;
  const std::vector<int> grid =
      kronecker_grid({arguments.sizes.begin(), arguments.sizes.end()}, arguments.ranks,
                     arguments.search == "best" ? KroneckerGridSearch::best : KroneckerGridSearch::heuristic);
  const double seconds = timer.seconds();
  const Index sent = std::accumulate(grid.begin(), grid.end(), -static_cast<Index>(grid.size()));
  console.say(
      detail::text(detail::shape_text(grid), ": each rank sends ", sent, " local vector", sent == 1 ? "\n" : "s\n"));
  console.answer({{"seconds", seconds}, {"method", arguments.search}, {"grid", grid}, {"vectors_sent", sent}});
  return done;
}

}  // namespace twill::cli
