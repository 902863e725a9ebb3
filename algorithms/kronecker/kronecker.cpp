#include <twill/algorithms/data/detail/vector_checks.hpp>
#include <twill/algorithms/kronecker/detail/layout.hpp>
#include <twill/algorithms/kronecker/detail/plan.hpp>
#include <twill/algorithms/kronecker/detail/state.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/core/detail/copy_block.hpp>
#include <twill/core/detail/region.hpp>

namespace twill {
namespace detail::kronecker {
namespace {

template <class T>
std::vector<FactorShape> shapes_of(const KroneckerTerm<T>& term) {
  std::vector<FactorShape> shapes;
  shapes.reserve(term.factors.size());
  for (const KroneckerFactor<T>& factor : term.factors) shapes.push_back(FactorAccess::data(factor)->shape);
  return shapes;
}

template <class T>
Kronecker<T> turned(const Kronecker<T>& a, bool conjugate_too) {
  std::vector<KroneckerTerm<T>> terms = KroneckerState<T>::of(a).terms;
  for (KroneckerTerm<T>& term : terms) {
    if (conjugate_too) term.weight = conjugate(term.weight);
    for (KroneckerFactor<T>& factor : term.factors) {
      factor = FactorAccess::make(FactorAccess::data(factor)->transposed(conjugate_too));
    }
  }
  return Kronecker<T>(a.domain().communicator(), terms, a.options());
}

}  // namespace

template <class T>
KroneckerOptions agree_on_terms(const char* call, const Communicator& communicator,
                                const std::vector<KroneckerTerm<T>>& terms, const KroneckerOptions& options) {
  KroneckerOptions settled;
  std::size_t checksum = 0;
  agree_to_compute(communicator, call,
                   {{"the number of terms", terms.size()},
                    {"the number of factors", terms.empty() ? 0 : terms.front().factors.size()},
                    {"the entry size", sizeof(T)},
                    {"chunk_bytes", options.chunk_bytes}},
                   [&] {
                     TermShapes shapes;
                     for (const KroneckerTerm<T>& term : terms) {
                       shapes.push_back(shapes_of(term));
                       checksum = 31 * checksum + FactorData<T>{{}, {term.weight}}.checksum();
                       for (std::size_t i = 0; i < term.factors.size(); ++i) {
                         const FactorData<T>& data = *FactorAccess::data(term.factors[i]);
                         data.check(text(call, ": factor ", i + 1, " of term ", shapes.size()));
                         checksum = 31 * checksum + data.checksum();
                       }
                     }
                     settled = settled_options(call, shapes, communicator.size(), options);
                   });

  std::vector<CollectiveArgument> arguments;
  for (const KroneckerFactor<T>& factor : terms.front().factors) {
    arguments.insert(arguments.end(),
                     {{"a factor's row count", factor.rows()}, {"a factor's column count", factor.columns()}});
  }
  arguments.emplace_back("the checksum of the factors' entries and the weights", checksum % 1000000007);
  arguments.emplace_back("the all-to-all form's leading factors (0 for the ring)", settled.leading_factors);
  for (std::size_t i = 0; i < terms.front().factors.size(); ++i) {
    arguments.emplace_back("the grid", settled.grid.empty() ? 0 : settled.grid[i]);
  }
  agree(communicator, call, arguments);
  if (settled.chunk_bytes == 0) {
    settled.chunk_bytes = all_reduce_value(communicator, default_chunk_bytes(), Reduction::max);
  }
  return settled;
}

template <class T>
void KroneckerState<T>::apply(T alpha, const LocalMatrix<const T>& x, T beta, const LocalMatrix<T>& y) {
  const Region region("twill::kronecker::apply");
  abort_on_error(range.communicator(), [&] {
    for (Index column = 0; column < column_count(y); ++column) {
      const auto start = [&](const auto& view) {
        return view.size() == 0 ? nullptr : view.data() + column * leading_dimension(view);
      };
      T keep = beta;
      for (std::size_t term = 0; term < chains.size(); ++term) {
        if (alpha == T(0) || terms[term].weight == T(0)) continue;
        chains[term].run(1, alpha * terms[term].weight, start(x), keep, start(y), workspace);
        keep = 1;
      }
      scale(column_range(y, column, 1), keep);
    }
  });
}

}  // namespace detail::kronecker

template <class T>
Kronecker<T>::Kronecker(const Communicator& communicator, const std::vector<KroneckerFactor<T>>& factors,
                        const KroneckerOptions& options)
    : Kronecker(communicator, std::vector<KroneckerTerm<T>>(1, KroneckerTerm<T>{1, factors}), options) {}

template <class T>
Kronecker<T>::Kronecker(const Communicator& communicator, const std::vector<KroneckerTerm<T>>& terms,
                        const KroneckerOptions& options) {
  const KroneckerOptions settled = detail::kronecker::agree_on_terms("Kronecker", communicator, terms, options);
  const auto layout = [&](Index detail::kronecker::FactorShape::*side) {
    return detail::kronecker::tensor_layout(
        communicator, detail::kronecker::sizes_of(detail::kronecker::shapes_of(terms.front()), side), settled);
  };
  state_ = std::make_shared<detail::kronecker::KroneckerState<T>>(detail::kronecker::KroneckerState<T>{
      terms, settled, layout(&detail::kronecker::FactorShape::columns), layout(&detail::kronecker::FactorShape::rows)});
  if (domain().size() == 0 || range().size() == 0) return;
  on_every_rank(communicator, [&] {
    for (const KroneckerTerm<T>& term : terms) {
      std::vector<detail::kronecker::SharedFactor<T>> factors(term.factors.size());
      std::transform(term.factors.begin(), term.factors.end(), factors.begin(),
                     detail::kronecker::FactorAccess::data<T>);
      state_->chains.push_back(detail::kronecker::plan_product(communicator, factors, settled));
    }
  });
}

template <class T>
const Distribution& Kronecker<T>::domain() const {
  return state_->domain;
}

template <class T>
const Distribution& Kronecker<T>::range() const {
  return state_->range;
}

template <class T>
const KroneckerOptions& Kronecker<T>::options() const {
  return state_->options;
}

template <class T>
void Kronecker<T>::apply(T alpha, const Vector<const T>& x, T beta, const Vector<T>& y) const {
  detail::check_application("Kronecker::apply", domain(), range(), x, y);
  state_->apply(alpha, x.local(), beta, y.local());
}

template <class T>
std::size_t Kronecker<T>::workspace_bytes() const {
  return state_->workspace.bytes();
}

template <class T>
Kronecker<T> transposed(const Kronecker<T>& a) {
  return detail::kronecker::turned(a, false);
}

template <class T>
Kronecker<T> adjoint(const Kronecker<T>& a) {
  return detail::kronecker::turned(a, true);
}

template <class T>
std::vector<KroneckerTerm<T>> kronecker_sum(const std::vector<KroneckerFactor<T>>& factors) {
  KroneckerTerm<T> identity;
  for (const KroneckerFactor<T>& factor : factors) {
    if (factor.rows() != factor.columns()) {
      throw Error(detail::text("kronecker_sum: factor ", identity.factors.size() + 1, " must be square, and is ",
                               factor.rows(), 'x', factor.columns()));
    }
    identity.factors.push_back(KroneckerFactor<T>::identity(factor.rows()));
  }
  std::vector<KroneckerTerm<T>> terms(factors.size(), identity);
  for (std::size_t i = 0; i < factors.size(); ++i) terms[i].factors[i] = factors[i];
  return terms;
}

#define TWILL_INSTANTIATE(T)                                                                            \
  template class Kronecker<T>;                                                                          \
  template struct detail::kronecker::KroneckerState<T>;                                                 \
  template KroneckerOptions detail::kronecker::agree_on_terms<T>(                                       \
      const char*, const Communicator&, const std::vector<KroneckerTerm<T>>&, const KroneckerOptions&); \
  template Kronecker<T> transposed<T>(const Kronecker<T>&);                                             \
  template Kronecker<T> adjoint<T>(const Kronecker<T>&);                                                \
  template std::vector<KroneckerTerm<T>> kronecker_sum<T>(const std::vector<KroneckerFactor<T>>&);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill
