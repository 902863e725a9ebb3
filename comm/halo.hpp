#pragma once

#include <tuple>
#include <twill/comm/decomposition.hpp>
#include <twill/comm/detail/halo_views.hpp>
#include <twill/comm/halo_options.hpp>

namespace twill {

/// A plan that fills the ghosts of one or more fields with the values that their owners have.
///
/// A field is a View of plain data in the backend's memory, in any layout. On each axis it has this rank's points, with
/// `width` ghosts before and after them. It may have one more axis, last, for the components of a point.
template <class... Views>
class HaloExchange {
  static_assert(sizeof...(Views) >= 1 && sizeof...(Views) <= detail::most_halo_fields,
                "a HaloExchange takes 1 to 30 Views; more fields can be components of one");

 public:
  /// Collective. The fields show what will be exchanged, and are neither read nor kept.
  HaloExchange(const DomainDecomposition& decomposition, const HaloOptions& options, const Views&... fields)
      : in_flight_(std::make_shared<std::tuple<Views...>>()),
        plan_(decomposition, options, {detail::halo_view(fields)...}, in_flight_) {}

  /// Collective, but it checks only locally. The fields have the extents and strides of those that the plan was made
  /// with, and it keeps them alive. Until finish(), leave their ghosts alone, and write no point that fills one.
  void begin(const Views&... fields) {
    plan_.begin({detail::halo_view(fields)...});
    *in_flight_ = std::tie(fields...);
  }

  /// Makes progress without waiting, and says whether the messages have arrived. MPI makes little progress alone, so
  /// call it between pieces of work.
  bool test() { return plan_.test(); }

  /// Waits for the neighbours. Kernels that are launched afterwards see the new ghosts.
  void finish() {
    plan_.finish();
    *in_flight_ = {};
  }

  void exchange(const Views&... fields) {
    plan_.begin({detail::halo_view(fields)...});
    plan_.finish();
  }

 private:
  std::shared_ptr<std::tuple<Views...>> in_flight_;
  detail::ViewHalo plan_;
};

}  // namespace twill
