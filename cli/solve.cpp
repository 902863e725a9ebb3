#include <nlohmann/json.hpp>
#include <twill/algorithms/dense/cholesky.hpp>
#include <twill/cli/commands.hpp>
#include <twill/comm/detail/node.hpp>
#include <twill/formats/matrix_writer.hpp>
#include <twill/formats/symmetric_reader.hpp>
#include <twill/perf/timing.hpp>

namespace twill::cli {
namespace {

using detail::text;

template <class T>
void solve_files(const Console& console, const SolveArguments& arguments, formats::MatrixReader& a_file,
                 formats::MatrixReader& b_file) {
  const Communicator& world = console.world();
  const Grid grid = arguments.grid_rows > 0 ? Grid(world, arguments.grid_rows, arguments.grid_columns) : Grid(world);
  const Index n = a_file.rows();
  // A, and then either its transpose or B.
  const double entries = static_cast<double>(n) * static_cast<double>(n + std::max(n, b_file.columns()));
  detail::require_memory(world, text(a_file.path(), " is ", n, 'x', n, ": its system"),
                         entries * sizeof(T) / world.size());
  const MatrixLayout layout{arguments.block, arguments.block};
  const Matrix<T> a = formats::read_symmetric<T>(a_file, grid, layout);
  const Matrix<T> x = b_file.read<T>(grid, layout);

  console.progress("solving");
  const double seconds = perf::time_together(world, [&] {
    naming_file(a_file.path(), [&] { potrf(Triangle::lower, a); });
    potrs<T>(Triangle::lower, a, x);
  });

  console.progress("writing " + arguments.output);
  console.warn(formats::write_matrix(arguments.output, x, b_file.is_list()));
  console.say(text(arguments.output, ": ", n, 'x', x.columns(), ", by cholesky on a ", grid.rows(), 'x', grid.columns(),
                   " grid in ", std::setprecision(3), seconds, " s\n"));
  console.answer({{"seconds", seconds},
                  {"method", "cholesky"},
                  {"grid", {grid.rows(), grid.columns()}},
                  {"shape", {n, x.columns()}}});
}

}  // namespace

ExitStatus run(const Console& console, const SolveArguments& arguments) {
  console.progress("reading");
  formats::MatrixReader a(console.world(), arguments.a, arguments.tables);
  formats::MatrixReader b(console.world(), arguments.b, arguments.tables);
  console.warn(a.warnings());
  console.warn(b.warnings());
  formats::require_square(a);
  if (b.rows() != a.rows()) {
    throw Error(text(a.path(), " is ", a.rows(), 'x', a.rows(), ", but ", b.path(), " is ", b.rows(), 'x', b.columns(),
                     "; it needs a row for each equation"));
  }
  const bool complex = a.is_complex() || b.is_complex();
  formats::check_output(console.world(), arguments.output, complex);
  console.warn(formats::replaced_inputs(console.world(), arguments.output, {arguments.a, arguments.b}));
  if (complex) {
    solve_files<Kokkos::complex<double>>(console, arguments, a, b);
  } else {
    solve_files<double>(console, arguments, a, b);
  }
  return done;
}

}  // namespace twill::cli
