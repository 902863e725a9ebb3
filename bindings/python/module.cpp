#include <twill/bindings/python/bindings.hpp>

// NOLINTNEXTLINE(performance-unnecessary-value-param): nanobind's macro declares the parameter.
NB_MODULE(_core, module) {
  using namespace twill::detail::python;
  // Objects that are still alive when Python ends are no fault of the user's.
  nb::set_leak_warnings(false);
  bind_runtime(module);
  bind_dense(module);
  bind_operators(module);
  bind_helmholtz(module);
  bind_regression(module);
}
