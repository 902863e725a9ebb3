#pragma once

#include <chrono>
#include <optional>
#include <twill/algorithms/data/workspace.hpp>
#include <twill/bindings/detail/letters.hpp>
#include <twill/bindings/detail/staging.hpp>
#include <twill/bindings/scalapack/choice.hpp>
#include <twill/bindings/scalapack/descriptor.hpp>
#include <twill/bindings/scalapack/routine.hpp>
#include <twill/bindings/scalapack/settings.hpp>
#include <twill/comm/detail/guest.hpp>

// A call is taken only if every rank of its grid finds it legal, and all have the same arguments. Otherwise it goes to
// ScaLAPACK with nothing changed, and ScaLAPACK reports the error in its own way.
namespace twill::detail::scalapack {

using bindings::Access;
using Letter = const char*;
using Integer = const int*;

template <class T>
using Staged = std::optional<bindings::StagedMatrix<T>>;

template <class T>
double bytes_of_square(Index order) {
  return static_cast<double>(order) * static_cast<double>(order) * sizeof(T);
}

/// One call of a routine. A handler calls begin, states the arguments, calls agree, and only then changes anything.
class Call {
 public:
  explicit Call(Routine& routine);
  ~Call();

  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  /// Collective, unless the call is too small. Whether to go on with it.
  bool begin(const MatrixArgument& result, const Work& work);

  const GridPlace& place() const { return place_; }

  /// These are local. After one has found a fault, the others do nothing.
  void require(bool condition) { is_refused_ = is_refused_ || !condition; }
  char letter(Letter given, const char* capitals);

  /// A number that all ranks must pass alike.
  template <class T>
  T shared(const T* value) {
    T copy;
    std::memcpy(static_cast<void*>(&copy), static_cast<const void*>(value), sizeof(T));
    add_to_checksum(&copy, sizeof(T));
    return copy;
  }

  template <class T>
  Staged<T> matrix(const MatrixArgument& argument, Index rows, Index columns, Access access);

  /// An input that must share no entry with the result.
  template <class T>
  void require_apart(const Staged<T>& input, const Staged<T>& result) {
    require(input && result && !input->local.shares_entries_with(result->local));
  }

  /// Collective. Whether all ranks can take it, and have room for so many more bytes together.
  bool agree(double bytes = 0);

  /// Leaves it out of the log, as a workspace query is.
  void leave_uncounted() { is_counted_ = false; }

  /// Lets `handler` take the call, and otherwise calls ScaLAPACK's routine. The handler may do that too, by `pass_on`.
  template <class Handler, class... Arguments>
  void run(const Handler& handler, const Arguments&... arguments) noexcept {
    // Fortran appends the lengths of up to four texts, and a routine with fewer ignores the rest.
    using Original = void (*)(Arguments..., std::size_t, std::size_t, std::size_t, std::size_t);
    const auto pass_on = [&] { reinterpret_cast<Original>(routine_.original)(arguments..., 1, 1, 1, 1); };
    try {
      is_taken_ = handler(pass_on);
      if (visit_) leave();
    } catch (const std::exception& error) {
      abort_job(error.what());
    }
    if (!is_taken_ && !is_answered_) pass_on();
  }

  /// ScaLAPACK has already given its answer, through the handler.
  void mark_answered() { is_answered_ = true; }

 private:
  void add_to_checksum(const void* data, std::size_t bytes);
  void leave();

  Routine& routine_;
  const Settings& settings_ = settings();
  /// ScaLAPACK's routines call each other. Those of a call that was passed on stay there too.
  bool is_inner_;
  bool is_counted_ = true;
  bool is_refused_ = false;
  bool is_taken_ = false;
  bool is_answered_ = false;
  std::uint64_t checksum_ = 0;
  int context_ = -1;
  GridPlace place_;
  std::optional<Grid> grid_;
  std::optional<GuestVisit> visit_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace twill::detail::scalapack

/// ScaLAPACK's four parameters for a matrix, their names, and the MatrixArgument that they make.
#define TWILL_MATRIX(T, a) T *a, Integer i##a, Integer j##a, Integer desc##a
#define TWILL_NAMES(a) a, i##a, j##a, desc##a
#define TWILL_ARGUMENT(a) \
  MatrixArgument {        \
    TWILL_NAMES(a)        \
  }

/// The body of an exported routine. `handling` is an expression in `call` and `pass_on` that says whether it took the
/// call, and the rest are the routine's parameters.
#define TWILL_INTERCEPT(name, handling, ...) \
  static Routine routine(#name);             \
  Call call(routine);                        \
  call.run([&]([[maybe_unused]] const auto& pass_on) { return handling; }, __VA_ARGS__)

/// Expands MACRO(name, T) for a routine's precisions.
#define TWILL_REAL_ROUTINES(MACRO, stem) MACRO(ps##stem, float) MACRO(pd##stem, double)
#define TWILL_COMPLEX_ROUTINES(MACRO, stem) \
  MACRO(pc##stem, Kokkos::complex<float>) MACRO(pz##stem, Kokkos::complex<double>)
#define TWILL_ALL_ROUTINES(MACRO, stem) TWILL_REAL_ROUTINES(MACRO, stem) TWILL_COMPLEX_ROUTINES(MACRO, stem)
