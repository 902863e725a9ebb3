#include <twill/algorithms/data/workspace.hpp>
#include <twill/algorithms/dense/detail/dense_call.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/detail/region.hpp>

namespace twill::detail::dense {

void DenseCall::agree(const std::function<void()>& check) const {
  agree_to_compute(grid_.communicator(), call_, arguments_, [&] {
    if (options_.panel_width < 0) {
      throw Error(text(call_, ": panel_width must be 0 (automatic) or more, and is ", options_.panel_width));
    }
    check_options(options_.broadcast);
    check();
  });
}

void DenseCall::run(const std::function<void(const GemmContext&)>& work) const {
  const Region region(text("twill::dense::", call_).c_str());
  const Communicator& all = grid_.communicator();
  // Some ranks hold a panel's diagonal block whole, and a wider one is no faster.
  constexpr Index widest = 4096;
  const Index width = options_.panel_width > 0 ? std::min(options_.panel_width, widest)
                                               : tuned(MachineKey::gemm_panel_width, Machine::gemm_depth);
  abort_on_error(all, [&] {
    const bool has_single_threads =
        Machine::team_width == 1 && all_reduce_value(all, machine().multiprocessors, Reduction::max) == 1;
    work({all, grid_.row(), grid_.column(), width, options_.broadcast, shared_workspace(all), has_single_threads});
  });
  trim_shared_workspace(all);
}

}  // namespace twill::detail::dense
