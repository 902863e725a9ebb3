#include <Kokkos_Timer.hpp>
#include <array>
#include <nlohmann/json.hpp>
#include <twill/cli/commands.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/comm/print.hpp>
#include <twill/comm/session.hpp>
#include <twill/core/detail/machine.hpp>
#include <twill/perf/setup.hpp>

namespace twill::cli {
namespace {

const char* thread_level_name() {
  constexpr std::array names{"single", "funneled", "serialized", "multiple"};
  return names.at(static_cast<std::size_t>(thread_level()));
}

std::string setup_text(const perf::Setup& setup) {
  return detail::text("Twill             ", setup.twill, ", built by ", setup.compiler,  //
                      "\nBackend           ", setup.backend,                             //
                      "\nKokkos            ", setup.kokkos,                              //
                      "\nKokkos Kernels    ", setup.kokkos_kernels,                      //
                      "\nVendor BLAS       ", setup.vendor_blas ? "yes: " + setup.blas : "no", "\nSIMD width        ",
                      setup.simd_width, setup.simd_width == 1 ? " double" : " doubles", "\nMPI               ",
                      setup.mpi,                                    //
                      "\nMPI thread level  ", thread_level_name(),  //
                      "\nGPU-aware MPI     ", uses_gpu_aware_mpi() ? "yes" : "no", "\n\n");
}

}  // namespace

ExitStatus run(const Console& console, const InfoArguments& /*arguments*/) {
  const Kokkos::Timer timer;
  const perf::Setup setup = perf::describe_setup();
  const std::vector<std::string> warnings = perf::speed_warnings(console.world());
  const std::vector<int> cores = detail::cores_of_all_threads();
  const int threads = detail::host_thread_count();
  const std::string gpu = detail::on_gpu ? detail::gpu_name() + " at " + detail::gpu_address() : "";

  std::ostringstream places;
  print_merged(console.world(),
               detail::text("host ", detail::host_name(), ", ", threads, threads == 1 ? " thread" : " threads",
                            cores.size() == 1 ? " on core " : " on cores ", detail::range_list(cores), ", ",
                            detail::on_gpu ? "GPU " + gpu : "no GPU"),
               places);
  console.say(setup_text(setup) + places.str());

  using Json = nlohmann::ordered_json;
  const Json mine{{"rank", console.world().rank()},
                  {"host", detail::host_name()},
                  {"threads", threads},
                  {"cores", cores},
                  {"gpu", detail::on_gpu ? Json(gpu) : Json()},
                  {"warnings", warnings}};
  Json ranks = Json::array();
  for (const std::string& theirs : detail::gather_text(console.world(), mine.dump(), 0))
    ranks.push_back(Json::parse(theirs));
  console.answer({{"seconds", timer.seconds()},
                  {"version", setup.twill},
                  {"compiler", setup.compiler},
                  {"backend", setup.backend},
                  {"kokkos", setup.kokkos},
                  {"kokkos_kernels", setup.kokkos_kernels},
                  {"vendor_blas", setup.vendor_blas},
                  {"blas", setup.blas},
                  {"simd_width", setup.simd_width},
                  {"mpi", setup.mpi},
                  {"mpi_thread_level", thread_level_name()},
                  {"gpu_aware_mpi", uses_gpu_aware_mpi()},
                  {"ranks", ranks}});
  console.warn(warnings);
  return done;
}

}  // namespace twill::cli
