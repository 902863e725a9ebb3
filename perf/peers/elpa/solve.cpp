// Solves the study's eigenproblem with ELPA, under ELPA's own MPI.
//
//   CORES FOLDER REAL_BYTES JOB ORDER COUNT STAGES tune                            prints GRID_ROWS BLOCK KERNEL
//   CORES FOLDER REAL_BYTES JOB ORDER COUNT STAGES time  GRID_ROWS BLOCK KERNEL    prints the seconds
//   CORES FOLDER REAL_BYTES JOB ORDER COUNT STAGES write GRID_ROWS BLOCK KERNEL    writes the values and vectors
//
// JOB is pairs, values, generalized or hermitian. FOLDER/matrix and FOLDER/overlap hold the matrices' columns, and
// FOLDER/pairs gets the result.
#include <elpa/elpa.h>
#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

extern "C" {
void Cblacs_get(int context, int what, int* value);
void Cblacs_gridinit(int* context, const char* order, int rows, int columns);
}

namespace {

struct ElpaTask {
  std::string folder;
  std::string job;
  int order;
  int count;
  int stages;
};

struct ElpaSetting {
  int grid_rows;
  int block;
  int kernel;
};

int world_rank = 0;
int world_size = 1;

void require(int status) {
  if (status != ELPA_OK) throw std::runtime_error(elpa_strerr(status));
}

/// The global indices of one process on an axis.
std::vector<int> dealt_indices(int size, int block, int processes, int process) {
  std::vector<int> indices;
  for (int i = 0; i < size; ++i) {
    if (i / block % processes == process) indices.push_back(i);
  }
  return indices;
}

template <class T>
class ElpaSolver {
  using Real = decltype(std::abs(T()));

 public:
  /// It takes the leading part of a stored matrix whose order may be larger.
  ElpaSolver(const ElpaTask& task, int stored_order, const ElpaSetting& setting) : task_(task), values_(task.order) {
    const int row = world_rank % setting.grid_rows;
    const int column = world_rank / setting.grid_rows;
    rows_ = dealt_indices(task.order, setting.block, setting.grid_rows, row);
    columns_ = dealt_indices(task.order, setting.block, world_size / setting.grid_rows, column);
    a_ = vectors_ = given_ = read("matrix", stored_order);

    int status = ELPA_OK;
    handle_ = elpa_allocate(&status);
    require(status);
    set("na", task.order);
    set("nev", task.count);
    set("local_nrows", static_cast<int>(rows_.size()));
    set("local_ncols", static_cast<int>(columns_.size()));
    set("nblk", setting.block);
    set("mpi_comm_parent", MPI_Comm_c2f(MPI_COMM_WORLD));
    set("process_row", row);
    set("process_col", column);
    if (task.job == "generalized") {
      int context = 0;
      Cblacs_get(0, 0, &context);
      Cblacs_gridinit(&context, "C", setting.grid_rows, world_size / setting.grid_rows);
      set("blacs_context", context);
    }
    require(elpa_setup(handle_));
    set("solver", task.stages == 1 ? ELPA_SOLVER_1STAGE : ELPA_SOLVER_2STAGE);
    if (task.stages == 2) set(task.job == "hermitian" ? "complex_kernel" : "real_kernel", setting.kernel);
    if (task.job != "generalized") return;
    // The first solve leaves S's inverted factor for the timed ones.
    factor_ = read("overlap", stored_order);
    elpa_generalized_eigenvectors(handle_, a_.data(), factor_.data(), values_.data(), vectors_.data(), 0, &status);
    require(status);
  }

  ~ElpaSolver() {
    int status = ELPA_OK;
    elpa_deallocate(handle_, &status);
  }

  ElpaSolver(const ElpaSolver&) = delete;
  ElpaSolver& operator=(const ElpaSolver&) = delete;

  /// A short solve is timed after a first one, since a new process is cold.
  double warm_seconds() {
    const double first = seconds();
    return first < 1 ? seconds() : first;
  }

  double seconds() {
    a_ = given_;
    int status = ELPA_OK;
    MPI_Barrier(MPI_COMM_WORLD);
    double time = -MPI_Wtime();
    if (task_.job == "values") {
      elpa_eigenvalues(handle_, a_.data(), values_.data(), &status);
    } else if (task_.job == "generalized") {
      elpa_generalized_eigenvectors(handle_, a_.data(), factor_.data(), values_.data(), vectors_.data(), 1, &status);
    } else {
      elpa_eigenvectors(handle_, a_.data(), values_.data(), vectors_.data(), &status);
    }
    time += MPI_Wtime();
    require(status);
    MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return time;
  }

  void write_pairs() const {
    const int count = task_.job == "values" ? 0 : task_.count;
    std::vector<T> whole(static_cast<std::size_t>(task_.order) * count);
    for (std::size_t j = 0; j < columns_.size() && columns_[j] < count; ++j) {
      T* const column = &whole[static_cast<std::size_t>(columns_[j]) * task_.order];
      for (std::size_t i = 0; i < rows_.size(); ++i) column[rows_[i]] = vectors_[i + j * rows_.size()];
    }
    MPI_Allreduce(MPI_IN_PLACE, whole.data(), static_cast<int>(whole.size() * sizeof(T) / sizeof(Real)),
                  sizeof(Real) == 8 ? MPI_DOUBLE : MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    if (world_rank != 0) return;
    std::ofstream(task_.folder + "/pairs", std::ios::binary)
        .write(reinterpret_cast<const char*>(values_.data()), task_.count * sizeof(Real))
        .write(reinterpret_cast<const char*>(whole.data()), whole.size() * sizeof(T));
  }

 private:
  /// This rank's entries of a stored matrix.
  std::vector<T> read(const std::string& name, int stored_order) const {
    std::ifstream file(task_.folder + '/' + name, std::ios::binary);
    std::vector<T> line(stored_order);
    std::vector<T> entries;
    for (const int j : columns_) {
      file.seekg(sizeof(T) * j * stored_order).read(reinterpret_cast<char*>(line.data()), sizeof(T) * stored_order);
      for (const int i : rows_) entries.push_back(line[i]);
    }
    return entries;
  }

  void set(const char* name, int value) {
    int status = ELPA_OK;
    elpa_set_integer(handle_, name, value, &status);
    require(status);
  }

  ElpaTask task_;
  std::vector<int> rows_;
  std::vector<int> columns_;
  std::vector<T> given_;
  std::vector<T> a_;
  std::vector<T> vectors_;
  std::vector<T> factor_;
  std::vector<Real> values_;
  elpa_t handle_ = nullptr;
};

/// The default, and the widest vector kernels that both this ELPA and this processor have.
std::vector<int> kernels_to_try(bool is_complex) {
  std::vector<int> kernels{is_complex ? int{ELPA_2STAGE_COMPLEX_DEFAULT} : int{ELPA_2STAGE_REAL_DEFAULT}};
#ifdef __x86_64__
#define TWILL_CONSIDER(name, value, is_built, ...)                                       \
  if (const std::string text = #name;                                                    \
      (is_built) && (value) != kernels[0] &&                                             \
      ((text.find("AVX2") != std::string::npos && __builtin_cpu_supports("avx2")) ||     \
       (text.find("AVX512") != std::string::npos && __builtin_cpu_supports("avx512f")))) \
    kernels.push_back(value);
  if (is_complex) {
    ELPA_FOR_ALL_2STAGE_COMPLEX_KERNELS(TWILL_CONSIDER, )
  } else {
    ELPA_FOR_ALL_2STAGE_REAL_KERNELS(TWILL_CONSIDER, )
  }
#undef TWILL_CONSIDER
#endif
  return kernels;
}

/// One setting at a time, on the leading part of the matrix.
template <class T>
ElpaSetting tuned(const ElpaTask& task) {
  const int order = std::min(task.order, std::max(1500, 64 * world_size));
  const ElpaTask smaller{task.folder, task.job, order,
                         std::max(1, static_cast<int>(1L * task.count * order / task.order)), task.stages};
  const std::vector<int> kernels = kernels_to_try(task.job == "hermitian");
  ElpaSetting best{1, 16, kernels[0]};
  if (best.block * world_size > order) throw std::runtime_error("the matrix is too small for these ranks");
  double least = HUGE_VAL;
  const auto try_each = [&](int ElpaSetting::*field, const std::vector<int>& values) {
    const ElpaSetting start = best;
    for (const int value : values) {
      ElpaSetting trial = start;
      trial.*field = value;
      if ((least < HUGE_VAL && start.*field == value) || trial.block * world_size > order) continue;
      ElpaSolver<T> solver(smaller, task.order, trial);
      double seconds = solver.seconds();
      if (seconds < 0.5 || least == HUGE_VAL) seconds = std::min(seconds, solver.seconds());
      if (seconds < least) std::tie(least, best) = std::pair(seconds, trial);
    }
  };
  std::vector<int> divisors;
  for (int rows = 1; rows <= world_size; ++rows) {
    if (world_size % rows == 0) divisors.push_back(rows);
  }
  try_each(&ElpaSetting::grid_rows, divisors);
  try_each(&ElpaSetting::block, {32, 64});
  if (task.stages == 2 && task.job != "values") try_each(&ElpaSetting::kernel, kernels);
  return best;
}

template <class T>
void act(const std::vector<std::string>& words) {
  const ElpaTask task{words.at(2), words.at(4), std::stoi(words.at(5)), std::stoi(words.at(6)), std::stoi(words.at(7))};
  if (words.at(8) == "tune") {
    const ElpaSetting best = tuned<T>(task);
    if (world_rank == 0) std::cout << best.grid_rows << ' ' << best.block << ' ' << best.kernel << '\n';
    return;
  }
  ElpaSolver<T> solver(task, task.order, {std::stoi(words.at(9)), std::stoi(words.at(10)), std::stoi(words.at(11))});
  const double seconds = words[8] == "time" ? solver.warm_seconds() : solver.seconds();
  if (words[8] == "write") solver.write_pairs();
  if (world_rank == 0) std::cout << seconds << '\n';
}

/// Rank r takes the r-th of a list such as "0,1,".
void take_own_core(const std::string& cores) {
  std::istringstream list(cores);
  std::string core;
  for (int rank = 0; rank <= world_rank; ++rank) std::getline(list, core, ',');
  if (core.empty()) return;
  cpu_set_t mask;
  CPU_ZERO(&mask);
  CPU_SET(std::stoi(core), &mask);
  sched_setaffinity(0, sizeof(mask), &mask);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  try {
    const std::vector<std::string> words(argv, argv + argc);
    take_own_core(words.at(1));
    require(elpa_init(ELPA_API_VERSION));
    const bool is_single = words.at(3) == "4";
    if (words.at(4) == "hermitian") {
      is_single ? act<std::complex<float>>(words) : act<std::complex<double>>(words);
    } else {
      is_single ? act<float>(words) : act<double>(words);
    }
  } catch (const std::exception& error) {
    std::cerr << std::string(error.what()) + '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return MPI_Finalize();
}
