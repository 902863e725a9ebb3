// ELPA may be built for another MPI than Twill, so it runs as a program of its own: elpa/solve.cpp.
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <twill/algorithms/data/redistribute_matrix.hpp>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/comm/detail/shared_file.hpp>
#include <twill/perf/peers/peers.hpp>
#include <twill/perf/peers/whole_node.hpp>

namespace twill::perf {
namespace {

std::string shell_word(const std::string& path) {
  std::string word = "'";
  for (const char letter : path) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + '\'';
}

/// Calls of the program, and the folder on rank 0's node through which the matrices pass.
class ElpaProgram {
 public:
  explicit ElpaProgram(const Communicator& ranks) : ranks_(ranks), node_(ranks) {
    detail::on_first_rank(ranks, [&] {
      launcher_ = std::filesystem::read_symlink("/proc/self/exe").replace_filename("twill-elpa");
      if (!std::filesystem::exists(launcher_)) throw Error("this build was configured without TWILL_ELPA_ROOT");
      std::string name = std::filesystem::temp_directory_path() / "twill-elpa-XXXXXX";
      if (mkdtemp(name.data()) == nullptr) throw SystemError("cannot create " + name);
      folder_ = name;
    });
  }

  ~ElpaProgram() {
    if (std::error_code ignored; !folder_.empty()) std::filesystem::remove_all(folder_, ignored);
  }

  ElpaProgram(const ElpaProgram&) = delete;
  ElpaProgram& operator=(const ElpaProgram&) = delete;

  int ranks() const { return node_.threads(); }
  std::string file(const char* name) const { return folder_ / name; }

  /// Collective. What it printed. Twill's ranks sleep meanwhile.
  std::string call(const std::string& arguments) const {
    std::string output;
    int status = 0;
    node_.time([&] {
      std::string cores;
      for (const int core : node_.cores()) cores += detail::text(core, ',');
      const std::string command =
          detail::text(shell_word(launcher_), ' ', ranks(), ' ', cores, ' ', shell_word(folder_), ' ', arguments,
                       " </dev/null >", shell_word(file("output")), " 2>&1");
      status = std::system(command.c_str());
      // ELPA's remarks come before the answer, and an error before the launcher's remarks.
      std::ifstream lines(file("output"));
      for (std::string line; std::getline(lines, line) && (status == 0 || output.empty());) output = line;
    });
    detail::on_first_rank(ranks_, [&] {
      if (status != 0) throw SystemError("twill-elpa failed: " + output);
    });
    return detail::broadcast_text(ranks_, output, 0);
  }

 private:
  Communicator ranks_;
  WholeNode node_;
  std::filesystem::path launcher_;
  std::filesystem::path folder_;
};

template <class T>
Contender elpa_contender(const EigenInput<T>& input, const std::shared_ptr<ElpaProgram>& program, int stages) {
  const Communicator& ranks = input.communicator();
  const EigenTask& task = input.task();
  const char* const job = is_complex<T>      ? "hermitian"
                          : task.has_overlap ? "generalized"
                          : task.has_vectors ? "pairs"
                                             : "values";
  const std::string problem =
      detail::text(sizeof(Real<T>), ' ', job, ' ', task.order, ' ', task.count, ' ', stages, ' ');
  const std::string setting = program->call(problem + "tune");
  int grid_rows = 1;
  int block = 0;
  int kernel = 0;
  std::istringstream(setting) >> grid_rows >> block >> kernel;
  const auto run = [=] { return std::stod(program->call(problem + "time " + setting)); };
  const auto check = [=] {
    const Eigenvalues<T> values("twill::perf::values", input.count());
    const Matrix<T> vectors(Grid(ranks), task.order, task.vectors());
    return input.error_after(values, vectors, [&] {
      program->call(problem + "write " + setting);
      const HostMatrix<T> whole("twill::perf::vectors", input.order(), ranks.rank() == 0 ? task.vectors() : 0);
      detail::on_first_rank(ranks, [&] {
        const detail::InputFile file(program->file("pairs"));
        file.read(0, values.data(), values.size() * sizeof(Real<T>));
        file.read(values.size() * sizeof(Real<T>), whole.data(), whole.size() * sizeof(T));
      });
      broadcast(ranks, values, 0);
      scatter(whole, vectors);
    });
  };
  const std::string algorithm = detail::text(grid_rows, 'x', program->ranks() / grid_rows, ", block ", block,
                                             stages == 2 && task.has_vectors ? detail::text(", kernel ", kernel) : "");
  return as_peer({stages == 1 ? "elpa-one-stage" : "elpa-two-stage", algorithm, run, check}, program->ranks(), 1);
}

}  // namespace

template <class T>
void add_elpa(Problem& problem, const EigenInput<T>& input) {
  const Communicator& ranks = input.communicator();
  try {
    const auto program = std::make_shared<ElpaProgram>(ranks);
    const auto write = [&](const char* name, const HostMatrix<T>& whole) {
      detail::on_first_rank(ranks, [&] {
        std::ofstream file(program->file(name), std::ios::binary);
        file.write(reinterpret_cast<const char*>(whole.data()), static_cast<std::streamsize>(whole.size() * sizeof(T)));
        if (!file.flush()) throw SystemError("cannot write " + program->file(name));
      });
    };
    write("matrix", gather(input.matrix(Grid(ranks))));
    write("overlap", gather(input.overlap(Grid(ranks))));
    for (const int stages : {1, 2}) problem.contenders.push_back(elpa_contender(input, program, stages));
  } catch (const Error& error) {
    problem.notes.push_back(detail::text("no ELPA: ", error.what()));
  }
}

#define TWILL_INSTANTIATE(T) template void add_elpa(Problem&, const EigenInput<T>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::perf
