#include <twill/algorithms/krylov/solvers.hpp>
#include <twill/bindings/c/boundary.hpp>
#include <twill/comm/detail/host_values.hpp>

namespace twill::detail::c {
namespace {

/// Thrown on all ranks at the same point. It is no std::exception, so that abort_on_error lets it through.
struct CancelledSolve {
  int code;
  int rank;
};

/// Collective. Runs a callback, which returns 0 to go on.
void run_callback(const Communicator& ranks, const std::function<int()>& callback) {
  finish_kernels();
  const int code = callback();
  const int first = all_reduce_value(ranks, code != 0 ? ranks.rank() : ranks.size(), Reduction::min);
  if (first < ranks.size()) throw CancelledSolve{broadcast_value(ranks, code, first), first};
}

/// CG only ever asks for y ← A·x.
template <class T>
Operator<T> operator_of(twill_apply_callback callback, void* user_data, const Distribution& rows, Place place) {
  return {rows, rows, [=](T /*alpha*/, const Vector<const T>& x, T /*beta*/, const Vector<T>& y) {
            const Communicator& ranks = rows.communicator();
            if (!gpu_shaped || place == Place::device) {
              return run_callback(ranks, [&] { return callback(x.local().data(), y.local().data(), user_data); });
            }
            const std::size_t bytes = rows.local_size() * sizeof(T);
            const Lease input = shared_workspaces(ranks).host.take_bytes(bytes);
            const Lease output = shared_workspaces(ranks).host.take_bytes(bytes);
            copy_bytes(input.get(), Place::host, x.local().data(), place_of<MemorySpace>, bytes);
            run_callback(ranks, [&] { return callback(input.get(), output.get(), user_data); });
            copy_bytes(y.local().data(), place_of<MemorySpace>, output.get(), Place::host, bytes);
          }};
}

}  // namespace

extern "C" int twill_cg(twill_context context, int type, int memory, int64_t local_size, twill_apply_callback apply,
                        twill_apply_callback precondition, twill_progress_callback progress, void* user_data,
                        const void* b, void* x, double tolerance, int64_t max_iterations, int64_t* iterations,
                        double* residual) {
  const char* call = "twill_cg";
  const auto report = [&](Index count, double value) {
    set_if_wanted(iterations, count);
    set_if_wanted(residual, value);
  };
  report(0, std::numeric_limits<double>::quiet_NaN());
  return as_guest(call, [&] {
    const Communicator& ranks = non_null(call, "the context", context)->ranks;
    const Storage storage{type, memory};
    const Distribution rows = Distribution::from_local_size(ranks, local_size);
    const bool shows_progress = all_reduce_value(ranks, progress != nullptr ? 1 : 0, Reduction::max) == 1;
    SolveOptions options;
    if (tolerance != 0) options.tolerance = tolerance;
    if (max_iterations != 0) options.max_iterations = max_iterations;
    options.progress = [&](const SolveProgress& now) {
      report(now.iteration, now.residual);
      if (!shows_progress) return;
      run_callback(ranks, [&] { return progress != nullptr ? progress(now.iteration, now.residual, user_data) : 0; });
    };
    storage.with_type([&](auto zero) {
      using T = decltype(zero);
      std::optional<bindings::StagedArray<T>> given;
      std::optional<bindings::StagedArray<T>> found;
      agree_as_guest(ranks, call, {{"the type", type}, {"whether there is a preconditioner", precondition != nullptr}},
                     [&] {
                       storage.check(call);
                       non_null(call, "apply", apply);
                       given = storage.column<T>(call, "b", b, local_size, Access::read, ranks);
                       found = storage.column<T>(call, "x", x, local_size, Access::update, ranks);
                       require_apart(call, "b", *given, "x", *found);
                     });
      const Vector<T> right_side = Vector<T>::wrap(rows, given->view());
      const Vector<T> solution = Vector<T>::wrap(rows, found->view());
      const Operator<T> a = operator_of<T>(apply, user_data, rows, storage.place());
      SolveReport result;
      try {
        result = precondition == nullptr ? cg<T>(a, right_side, solution, options)
                                         : cg<T>(a, operator_of<T>(precondition, user_data, rows, storage.place()),
                                                 right_side, solution, options);
      } catch (const CancelledSolve& cancel) {
        found->write_back();
        throw StatusError(TWILL_CANCELLED, text(call, ": a callback returned ", cancel.code, " on rank ", cancel.rank));
      }
      found->write_back();
      report(result.iterations, result.residual);
      if (result.converged()) return;
      throw StatusError(TWILL_NOT_CONVERGED,
                        text(call, ": stopped for ", name(result.reason), " after ", result.iterations,
                             " iterations, at a relative residual of ", result.residual));
    });
  });
}

}  // namespace twill::detail::c
