#include <Kokkos_Timer.hpp>
#include <array>
#include <nlohmann/json.hpp>
#include <twill/algorithms/regression/model_file.hpp>
#include <twill/cli/commands.hpp>
#include <twill/cli/model_summary.hpp>
#include <twill/comm/detail/gpu_aware_mpi.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/comm/print.hpp>
#include <twill/comm/session.hpp>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/detail/platform.hpp>
#include <twill/perf/setup.hpp>

namespace twill::cli {
namespace {

const char* thread_level_name() {
  constexpr std::array names{"single", "funneled", "serialized", "multiple"};
  return names.at(static_cast<std::size_t>(thread_level()));
}

std::string machine_text() {
  const char* const path = std::getenv("TWILL_MACHINE");
  if (path == nullptr || *path == '\0') return "as detected";
  const std::string& name = detail::machine_description().name;
  return detail::text(name, name.empty() ? "" : ", ", "from ", path);
}

std::string setup_text(const perf::Setup& setup) {
  const std::string device = detail::text(detail::this_device().name, ", a ", detail::device_kind(), " with ",
                                          detail::this_device().lanes, " lanes");
  const std::pair<const char*, std::string> lines[] = {
      {"Twill", setup.twill + ", built by " + setup.compiler},
      {"Backend", setup.backend},
      {"Device", detail::on_gpu ? device : "none"},
      {"Machine", machine_text()},
      {"Kokkos", setup.kokkos},
      {"Kokkos Kernels", setup.kokkos_kernels},
      {"Vendor BLAS", (setup.vendor_blas ? "yes: " : "no: gemm runs on ") + setup.blas},
      {"SIMD width", detail::text(setup.simd_width, setup.simd_width == 1 ? " double" : " doubles")},
      {"MPI", setup.mpi},
      {"MPI thread level", thread_level_name()},
      {"GPU-aware MPI", (uses_gpu_aware_mpi() ? "yes: " : "no: ") + detail::mpi_verdict().reason}};
  std::string result;
  for (const auto& [title, value] : lines) result += detail::text(std::left, std::setw(18), title, value, '\n');
  return result + '\n';
}

ExitStatus show_model(const Console& console, const std::string& path) {
  const Kokkos::Timer timer;
  const KernelModel<double> model = load_model<double>(console.world(), path);
  const auto names = [](const std::vector<ModelColumn>& columns) {
    std::vector<std::string> found(columns.size());
    std::transform(columns.begin(), columns.end(), found.begin(), label_of);
    return found;
  };
  console.say(titled("points", model.points.rows()) + titled("features", listed(names(model.features))) +
              titled("target", listed(names(model.targets))) + parameters_text(model));
  console.answer({{"seconds", timer.seconds()},
                  {"points", model.points.rows()},
                  {"features", model.features.size()},
                  {"feature_names", names(model.features)},
                  {"target_names", names(model.targets)},
                  {"parameters", parameters_json(model)}});
  return done;
}

}  // namespace

ExitStatus run(const Console& console, const InfoArguments& arguments) {
  if (arguments.model) return show_model(console, *arguments.model);
  const Kokkos::Timer timer;
  const perf::Setup setup = perf::describe_setup();
  const std::vector<std::string> warnings = perf::speed_warnings(console.world());
  const std::vector<int> cores = detail::cores_of_all_threads();
  const int threads = detail::host_thread_count();
  const detail::Device& device = detail::this_device();
  const std::string gpu = device.name + " at " + device.address;

  std::ostringstream places;
  print_merged(console.world(),
               detail::text("host ", detail::host_name(), ", ", threads, threads == 1 ? " thread" : " threads",
                            cores.size() == 1 ? " on core " : " on cores ", detail::range_list(cores), ", ",
                            device.is_gpu ? "GPU " + gpu : "no GPU"),
               places);
  console.say(setup_text(setup) + places.str());

  using Json = nlohmann::ordered_json;
  const Json mine{{"rank", console.world().rank()},
                  {"host", detail::host_name()},
                  {"threads", threads},
                  {"cores", cores},
                  {"gpu", device.is_gpu ? Json(gpu) : Json()},
                  {"device", detail::on_gpu ? Json(device.name) : Json()},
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
                  {"lanes", machine().lanes},
                  {"machine", machine_text()},
                  {"mpi", setup.mpi},
                  {"mpi_thread_level", thread_level_name()},
                  {"gpu_aware_mpi", uses_gpu_aware_mpi()},
                  {"gpu_aware_mpi_reason", detail::mpi_verdict().reason},
                  {"ranks", ranks}});
  console.warn(warnings);
  return done;
}

}  // namespace twill::cli
