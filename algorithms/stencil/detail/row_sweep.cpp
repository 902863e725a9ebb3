#include <twill/algorithms/stencil/detail/row_sweep.hpp>
#include <twill/comm/detail/sum.hpp>
#include <twill/core/detail/team_lanes.hpp>

namespace twill::detail::stencil {
namespace {

/// It bounds the terms of a sum, whatever description of the machine holds later.
constexpr Index most_row_teams = 8192;

struct AddRowTerms {
  const double* terms;
  Index count;
  double* total;

  KOKKOS_INLINE_FUNCTION void operator()(const TeamLanes<double>& lanes, Index /*only*/) const {
    const auto sum = lanes.sum<double>(count, [&](Index i, double& part) { part += terms[i]; });
    lanes.once([&] { *total = sum; });
  }
};

}  // namespace

RowShares::RowShares(const PaddedBlock& block)
    : middle(block.count[1]),
      length(block.count[2]),
      stretches_per_row(divide_up(length, stretch)),
      stretches(block.count[0] * middle * stretches_per_row),
      teams(std::min({divide_up(stretches, Machine::team_width), machine().concurrent_teams, most_row_teams})) {}

LaunchWork RowShares::work(double bytes_per_point) const {
  const Index points = stretches / stretches_per_row * length;
  return {static_cast<double>(smaller(points, teams * lanes_in(LaunchUnit::team))),
          bytes_per_point * static_cast<double>(points)};
}

RowSums::RowSums(const Partition& partition)
    : communicator_(partition.communicator),
      block_(partition.padded()),
      terms_(allocate<Array<double>>("twill::stencil::terms", smaller(RowShares(block_).stretches, most_row_teams))) {}

void RowSums::add_up(double* total) const {
  for_each_on_team<double>("twill::stencil::add_up", 1, AddRowTerms{terms_.data(), RowShares(block_).teams, total});
  sum_over_ranks(communicator_, total, 1);
}

}  // namespace twill::detail::stencil
