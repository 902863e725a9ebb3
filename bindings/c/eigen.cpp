#include <twill/algorithms/eigen/generalized.hpp>
#include <twill/bindings/c/layout.hpp>

namespace twill::detail::c {
namespace {

struct EighArguments {
  char triangle;
  const void* a;
  twill_layout a_layout;
  const void* s;
  twill_layout s_layout;
  void* values;
  void* vectors;
  twill_layout vectors_layout;
};

/// Returns how many pairs it found.
template <class T>
Index solve_into(const char* call, const EighArguments& given, const twill_layout_s& leading,
                 const EighOptions& options, Index room) {
  const bool is_generalized = given.s_layout != nullptr;
  const bool has_vectors = given.vectors_layout != nullptr;
  CallerMatrix<T> a;
  CallerMatrix<T> s;
  CallerMatrix<T> z;
  agree_as_guest(
      leading.ranks(), call,
      {{"whether there is an S", is_generalized}, {"whether vectors are wanted", has_vectors}, {"the count", room}},
      [&] {
        check_letter(call, "the triangle", given.triangle, "LU");
        if (room < 0) throw Error(text(call, ": ", room, " pairs are asked for"));
        if (room > 0) non_null(call, "the array for the values", given.values);
        a = stage<T>(call, "A", given.a, given.a_layout, leading, Access::read);
        if (is_generalized || given.s != nullptr)
          s = stage<T>(call, "S", given.s, given.s_layout, leading, Access::read);
        if (!has_vectors && given.vectors == nullptr) return;
        z = stage<T>(call, "the vectors", given.vectors, given.vectors_layout, leading, Access::write);
        if (z->matrix.columns() >= room) return;
        throw Error(text(call, ": the vectors' matrix has ", z->matrix.columns(), " columns, and needs ", room));
      });
  const Eigenvalues<T> values(static_cast<Real<T>*>(given.values), room);
  std::optional<GeneralizedEighPlan<T>> plan;
  if (s) plan.emplace(s->matrix, options);
  if (!z) return (plan ? plan->apply(a->matrix, values) : eigvalsh(a->matrix, values, options)).count;
  const Matrix<T> vectors = z->matrix.window(0, 0, z->matrix.rows(), room);
  const Index count =
      (plan ? plan->apply(a->matrix, values, vectors) : eigh<T>(a->matrix, values, vectors, options)).count;
  z->write_back(count);
  return count;
}

/// Without `room`, there is room for all from first_index on.
int solve_pairs(const char* call, const EighArguments& given, EighOptions options, std::optional<Index> room,
                int64_t* count) {
  options.triangle = bindings::triangle_of(given.triangle);
  set_if_wanted(count, 0);
  return with_matrices(
      call, {given.a_layout, given.s_layout, given.vectors_layout}, [&](auto zero, const twill_layout_s& leading) {
        const Index order = leading.shape.rows.size;
        const Index rest = order - std::clamp<Index>(options.first_index, 0, order);
        set_if_wanted(count, solve_into<decltype(zero)>(call, given, leading, options, room.value_or(rest)));
      });
}

}  // namespace

extern "C" {

int twill_eigh(char triangle, const void* a, twill_layout a_layout, const void* s, twill_layout s_layout, int64_t first,
               int64_t count, void* values, void* vectors, twill_layout vectors_layout) {
  EighOptions options;
  options.first_index = first;
  if (count != -1) options.count = count;
  return solve_pairs("twill_eigh", {triangle, a, a_layout, s, s_layout, values, vectors, vectors_layout}, options,
                     options.count, nullptr);
}

int twill_eigh_between(char triangle, const void* a, twill_layout a_layout, const void* s, twill_layout s_layout,
                       double low, double high, int64_t room, int64_t* count, void* values, void* vectors,
                       twill_layout vectors_layout) {
  EighOptions options;
  options.between = Interval{low, high};
  return solve_pairs("twill_eigh_between", {triangle, a, a_layout, s, s_layout, values, vectors, vectors_layout},
                     options, room, count);
}
}

}  // namespace twill::detail::c
