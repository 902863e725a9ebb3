#include <CLI/CLI.hpp>
#include <cstdio>
#include <limits>
#include <twill/perf/drop_in/eigensolver.hpp>

// Times each routine through the drop-in and in ScaLAPACK, in turns, over orders and block sizes.
namespace twill::drop_in {
namespace {

struct BenchmarkOptions {
  std::vector<std::string> routines{"gemm",  "symm",  "syrk",   "trmm", "trsm",  "potrf", "potrs", "potri",
                                    "trtri", "sygst", "syngst", "syev", "syevd", "syevr", "syevx", "sygvx"};
  std::vector<int> orders{16, 32, 64, 128, 256, 512, 1024};
  std::vector<int> blocks{1, 8, 32, 128};
  int grid_rows = 1;
  int thin = 0;
  char precision = 'd';
  char triangle = 'U';
  char side = 'L';
  std::string ops = "NN";
  double seconds = 0.2;
};

/// One routine's inputs. The result is c, or the eigenvalues.
template <class T>
class RoutineTrial {
 public:
  RoutineTrial(const BenchmarkOptions& options, const Context& grid, const std::string& stem, int n, int block)
      : options_(options),
        stem_(stem),
        n_(n),
        thin_(options.thin > 0 ? std::min(options.thin, n) : n),
        a_(grid, {n, n, block, block}, hermitian_entries<T>(1, 4 * std::sqrt(n))),
        start_(grid, {n, n, block, block}, hermitian_entries<T>(2, 4 * std::sqrt(n))),
        b_(a_),
        c_(start_),
        z_(start_),
        eigen_(stem, n, grid) {
    eigen_.triangle = options.triangle;
    if (thin_ < n) eigen_.range = 'I';
    eigen_.first = 1;
    eigen_.last = thin_;
    // Orthogonalizing large clusters, on one rank, would take syevx most of its time.
    eigen_.reorthogonalize = 0;
    if (is_eigensolver()) eigen_.query(Library().routine<T>(stem), c_, b_, z_, 2 * n * (n + block));
    if (stem == "syngst") eigen_.work.resize(eigen_.work_size = 4 * block * (n + block));
  }

  double time(void* routine) {
    c_.entries = start_.entries;
    if (stem_ == "sygvx") b_.entries = a_.entries;
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = -MPI_Wtime();
    run(routine);
    seconds += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
  }

  std::vector<T> result() const {
    return is_eigensolver() ? std::vector<T>(eigen_.values.begin(), eigen_.values.begin() + thin_) : c_.entries;
  }

 private:
  bool is_eigensolver() const { return stem_.rfind("syev", 0) == 0 || stem_ == "sygvx"; }

  void run(void* routine) {
    const char uplo = options_.triangle;
    const char side = options_.side;
    const char op = options_.ops[0];
    const int rows = side == 'L' ? n_ : thin_;
    const int columns = side == 'L' ? thin_ : n_;
    const T one = 1;
    RealOf<T> real_one = 1;
    int& info = eigen_.info;
    if (stem_ == "gemm") {
      // On the right it is the sum that is thin, as in a factorization's update.
      call(routine, op, options_.ops[1], n_, columns, rows, one, a_, b_, one, c_);
    } else if (stem_ == "symm") {
      call(routine, side, uplo, rows, columns, one, a_, b_, one, c_);
    } else if (stem_ == "syrk") {
      call(routine, uplo, op, n_, thin_, real_one, a_, real_one, c_);
    } else if (stem_ == "trmm" || stem_ == "trsm") {
      call(routine, side, uplo, op, 'N', rows, columns, one, a_, c_);
    } else if (stem_ == "potrf" || stem_ == "potri") {
      call(routine, uplo, n_, c_, info);
    } else if (stem_ == "potrs") {
      call(routine, uplo, n_, thin_, a_, c_, info);
    } else if (stem_ == "trtri") {
      call(routine, uplo, 'N', n_, c_, info);
    } else if (stem_ == "sygst") {
      call(routine, 1, uplo, n_, c_, a_, real_one, info);
    } else if (stem_ == "syngst") {
      call(routine, 1, uplo, n_, c_, a_, real_one, eigen_.work, eigen_.work_size, info);
    } else {
      eigen_.solve(routine, c_, b_, z_);
    }
  }

  const BenchmarkOptions& options_;
  std::string stem_;
  int n_;
  int thin_;
  Array<T> a_;
  Array<T> start_;
  Array<T> b_;
  Array<T> c_;
  Array<T> z_;
  Eigensolver<T> eigen_;
};

/// Collective. Relative to the largest entry, and infinite for NaN.
template <class T>
double largest_difference(const std::vector<T>& x, const std::vector<T>& y) {
  std::array<double, 2> largest{};
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double difference = std::abs(x[i] - y[i]);
    largest[0] = std::isnan(difference) ? std::numeric_limits<double>::infinity() : std::max(largest[0], difference);
    largest[1] = std::max<double>(largest[1], std::abs(x[i]));
  }
  MPI_Allreduce(MPI_IN_PLACE, largest.data(), 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return largest[0] / largest[1];
}

double median_of(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

/// Prints a line of CSV for each case, and returns whether all the results agree.
template <class T>
bool run_benchmark(const BenchmarkOptions& options, int ranks) {
  const std::array<Library, 2> libraries{Library(), Library("libtwill_scalapack.so")};
  const Context grid(libraries[1], options.grid_rows, ranks / options.grid_rows);
  const bool prints = grid.row == 0 && grid.column == 0;
  if (prints) std::puts("routine,order,block,scalapack_seconds,drop_in_seconds,ratio,difference");
  bool all_agree = true;
  for (const std::string& stem : options.routines) {
    const std::array<void*, 2> routines{libraries[0].routine<T>(stem), libraries[1].routine<T>(stem)};
    for (const int n : options.orders) {
      for (const int block : options.blocks) {
        // Within one block, ScaLAPACK's syevd fails, or gives the values to one rank alone.
        if (block >= n && stem == "syevd") continue;
        RoutineTrial<T> trial(options, grid, stem, n, block);
        const double first_of_theirs = trial.time(routines[0]);
        const std::vector<T> expected = trial.result();
        const double first_of_ours = trial.time(routines[1]);
        const double difference = largest_difference(expected, trial.result());
        // The first runs touch new memory, and count only where they are too slow to repeat.
        const bool is_slow = first_of_theirs > 20 * options.seconds;
        std::array<std::vector<double>, 2> times;
        if (is_slow) times = {{{first_of_theirs}, {first_of_ours}}};
        for (double spent = 0; !is_slow && (spent < options.seconds || times[0].size() < 3);) {
          for (const int which : {0, 1}) spent += times[which].emplace_back(trial.time(routines[which]));
        }
        all_agree = all_agree && difference <= 100.0 * n * std::numeric_limits<RealOf<T>>::epsilon();
        if (!prints) continue;
        const double theirs = median_of(times[0]);
        const double ours = median_of(times[1]);
        std::printf("%s,%d,%d,%.3g,%.3g,%.2f,%.1e\n", stem.c_str(), n, block, theirs, ours, theirs / ours, difference);
        std::fflush(stdout);
      }
    }
  }
  return all_agree;
}

int benchmark_main(int argc, char** argv, int rank, int ranks) {
  BenchmarkOptions options;
  CLI::App app("Times ScaLAPACK's routines with and without Twill's drop-in. A ratio above 1 is a gain.");
  app.option_defaults()->always_capture_default()->delimiter(',');
  app.add_option("--routines", options.routines, "By their real names")
      ->check(CLI::IsMember(std::vector(options.routines)));
  app.add_option("--orders", options.orders)->check(CLI::Range(1, 16384));
  app.add_option("--blocks", options.blocks)->check(CLI::Range(1, 4096));
  app.add_option("--grid-rows", options.grid_rows)->check([&](const std::string& text) {
    const int rows = std::atoi(text.c_str());
    return rows > 0 && ranks % rows == 0 ? "" : "must divide the rank count";
  });
  app.add_option("--thin", options.thin, "Right-hand sides, terms of a sum, or eigenpairs; 0 is the order");
  app.add_option("--precision", options.precision)->check(CLI::IsMember({"s", "d", "c", "z"}));
  app.add_option("--triangle", options.triangle)->check(CLI::IsMember({"U", "L"}));
  app.add_option("--side", options.side)->check(CLI::IsMember({"L", "R"}));
  app.add_option("--ops", options.ops, "Of A and B")->check(CLI::IsMember({"NN", "NC", "CN", "CC"}));
  app.add_option("--seconds", options.seconds, "How long to repeat a case");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return rank == 0 ? app.exit(error) : error.get_exit_code();
  }
  const auto run = options.precision == 's'   ? run_benchmark<float>
                   : options.precision == 'd' ? run_benchmark<double>
                   : options.precision == 'c' ? run_benchmark<std::complex<float>>
                                              : run_benchmark<std::complex<double>>;
  if (run(options, ranks)) return 0;
  if (rank == 0) std::fputs("some results differ from ScaLAPACK's\n", stderr);
  return 1;
}

}  // namespace
}  // namespace twill::drop_in

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  try {
    const int status = twill::drop_in::benchmark_main(argc, argv, rank, ranks);
    MPI_Finalize();
    return status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return MPI_Abort(MPI_COMM_WORLD, 1);
  }
}
