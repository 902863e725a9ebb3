#pragma once

#include <array>
#include <functional>
#include <twill/bindings/scalapack/call.hpp>
#include <twill/core/detail/scalar.hpp>

// Twill has its own workspace, but a caller's must still be what ScaLAPACK asks for: the next call may go there. So a
// workspace query is ScaLAPACK's to answer, and a call that Twill takes makes one too. That also checks the other
// arguments, by the very rules of the library behind.
namespace twill::detail::scalapack {

/// WORK and LWORK, or their like. It refers to the routine's own two parameters, if it has them.
template <class T>
class WorkArray {
 public:
  WorkArray() = default;
  WorkArray(T*& data, Integer& size) : data_(&data), size_(&size) {}

  bool is_query() const { return data_ != nullptr && **size_ == -1; }

  /// Has `query` ask for the best size, with the parameters pointing here meanwhile.
  void ask(const std::function<void()>& query) {
    if (data_ == nullptr) return query();
    const int minus_one = -1;
    T* const data = std::exchange(*data_, answer_.data());
    Integer size = std::exchange(*size_, &minus_one);
    query();
    *data_ = data;
    *size_ = size;
  }

  /// After `ask`. Whether it has the best size, or else the least, where that is smaller.
  bool suffices(double least) const {
    return data_ == nullptr || **size_ >= std::min<double>(least, real_part(answer_[0]));
  }

  /// A routine leaves the best size in the first entry.
  void report_best_size() const {
    if (data_ != nullptr) std::memcpy(static_cast<void*>(*data_), answer_.data(), sizeof(T));
  }

 private:
  T** data_ = nullptr;
  Integer* size_ = nullptr;
  /// A query uses the first three entries to compare arguments.
  std::array<T, 4> answer_{};
};

/// The least sizes that a routine's manual page gives, where a query answers with larger ones.
struct LeastWork {
  double work = std::numeric_limits<double>::infinity();
  double real_work = std::numeric_limits<double>::infinity();
};

template <class T>
struct WorkArrays {
  WorkArrays(T*& data, Integer& size) : work(data, size) {}
  WorkArrays(T*& data, Integer& size, Real<T>*& reals, Integer& real_count)
      : work(data, size), real_work(reals, real_count) {}
  WorkArrays(T*& data, Integer& size, int*& integers, Integer& integer_count)
      : work(data, size), integer_work(integers, integer_count) {}
  WorkArrays(T*& data, Integer& size, Real<T>*& reals, Integer& real_count, int*& integers, Integer& integer_count)
      : work(data, size), real_work(reals, real_count), integer_work(integers, integer_count) {}

  WorkArray<T> work;
  WorkArray<Real<T>> real_work;
  WorkArray<int> integer_work;

  bool is_query() const { return work.is_query() || real_work.is_query() || integer_work.is_query(); }

  /// Collective, after Call::begin. Whether the arguments are legal. If not, ScaLAPACK has said so and set `info`.
  bool query(Call& call, const std::function<void()>& pass_on, const int* info) {
    work.ask([&] { real_work.ask([&] { integer_work.ask(pass_on); }); });
    if (*info != 0) call.mark_answered();
    return *info == 0;
  }

  bool suffice(const LeastWork& least) const {
    return !is_query() && work.suffices(least.work) && real_work.suffices(least.real_work) &&
           integer_work.suffices(LeastWork().work);
  }

  void report_best_sizes() const {
    work.report_best_size();
    real_work.report_best_size();
    integer_work.report_best_size();
  }
};

}  // namespace twill::detail::scalapack
