#pragma once

#include <twill/core/detail/machine_description.hpp>
#include <twill/perf/case.hpp>

namespace twill::perf {

/// Collective. Measures those of a rank's delays and rates that the description lacks.
void measure_device_costs(const Communicator& ranks, bool quick, detail::MachineDescription& description);

}  // namespace twill::perf
