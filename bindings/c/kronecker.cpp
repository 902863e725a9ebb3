#include <twill/algorithms/kronecker/kronecker.hpp>
#include <twill/bindings/c/boundary.hpp>
#include <twill/core/detail/shapes.hpp>

struct twill_kronecker_s {
  twill::detail::c::Storage storage;
  twill::Distribution domain;
  twill::Distribution range;
  /// A Kronecker of the storage's type.
  std::shared_ptr<const void> product;
};

namespace twill::detail::c {
namespace {

template <class T>
std::vector<KroneckerFactor<T>> read_factors(const char* call, int count, const int64_t* rows, const int64_t* columns,
                                             const void* entries) {
  if (count < 1) throw Error(text(call, ": there must be a factor, and the count is ", count));
  non_null(call, "rows", rows);
  non_null(call, "columns", columns);
  const char* next = static_cast<const char*>(non_null(call, "entries", entries));
  std::vector<KroneckerFactor<T>> factors;
  for (int i = 0; i < count; ++i) {
    const Index size = checked_product(text(call, ": the sizes of factor ", i), {rows[i], columns[i]});
    // A copy, since the caller's complex numbers may be less aligned than Kokkos's.
    kronecker::FactorData<T> factor{{kronecker::FactorKind::dense, rows[i], columns[i]}, std::vector<T>(size)};
    std::copy_n(next, size * sizeof(T), reinterpret_cast<char*>(factor.values.data()));
    next += size * sizeof(T);
    factors.push_back(kronecker::FactorAccess::make(std::move(factor)));
  }
  return factors;
}

void list_indices(const Distribution& distribution, int64_t* indices) {
  const IndexMap map = distribution.index_map();
  for (Index i = 0; indices != nullptr && i < distribution.local_size(); ++i) indices[i] = map.to_global(i);
}

}  // namespace

extern "C" {

int twill_kronecker_create(twill_context context, int type, int memory, int count, const int64_t* rows,
                           const int64_t* columns, const void* entries, twill_kronecker* product) {
  const char* call = "twill_kronecker_create";
  if (product != nullptr) *product = nullptr;
  return as_guest(call, [&] {
    const Communicator& ranks = non_null(call, "the context", context)->ranks;
    const Storage storage{type, memory};
    storage.with_type([&](auto zero) {
      using T = decltype(zero);
      std::vector<KroneckerFactor<T>> factors;
      agree_as_guest(ranks, call, {{"the type", type}}, [&] {
        non_null(call, "the place for the handle", product);
        storage.check(call);
        factors = read_factors<T>(call, count, rows, columns, entries);
      });
      const auto made = std::make_shared<const Kronecker<T>>(ranks, factors);
      *product = new twill_kronecker_s{storage, made->domain(), made->range(), made};
    });
  });
}

int twill_kronecker_local_size(twill_kronecker product, int64_t* x_size, int64_t* y_size) {
  return status_of([&] {
    non_null("twill_kronecker_local_size", "the product", product);
    set_if_wanted(x_size, product->domain.local_size());
    set_if_wanted(y_size, product->range.local_size());
  });
}

int twill_kronecker_indices(twill_kronecker product, int64_t* x_indices, int64_t* y_indices) {
  return status_of([&] {
    non_null("twill_kronecker_indices", "the product", product);
    list_indices(product->domain, x_indices);
    list_indices(product->range, y_indices);
  });
}

int twill_kronecker_apply(twill_kronecker product, twill_scalar alpha, const void* x, twill_scalar beta, void* y) {
  const char* call = "twill_kronecker_apply";
  return as_guest(call, [&] {
    const Storage& storage = non_null(call, "the product", product)->storage;
    const Communicator& ranks = product->domain.communicator();
    storage.with_type([&](auto zero) {
      using T = decltype(zero);
      T factor = zero;
      T keep = zero;
      std::optional<bindings::StagedArray<T>> input;
      std::optional<bindings::StagedArray<T>> output;
      agree_as_guest(ranks, call,
                     {{"alpha", alpha.real},
                      {"the imaginary part", alpha.imaginary, "alpha"},
                      {"beta", beta.real},
                      {"the imaginary part", beta.imaginary, "beta"}},
                     [&] {
                       factor = scalar_of<T>(call, "alpha", alpha);
                       keep = scalar_of<T>(call, "beta", beta);
                       input = storage.column<T>(call, "x", x, product->domain.local_size(), Access::read, ranks);
                       output = storage.column<T>(call, "y", y, product->range.local_size(),
                                                  keep == zero ? Access::write : Access::update, ranks);
                       require_apart(call, "x", *input, "y", *output);
                     });
      static_cast<const Kronecker<T>*>(product->product.get())
          ->apply(factor, Vector<T>::wrap(product->domain, input->view()), keep,
                  Vector<T>::wrap(product->range, output->view()));
      output->write_back();
    });
  });
}

void twill_kronecker_destroy(twill_kronecker product) {
  destroy(product);
}
}

}  // namespace twill::detail::c
