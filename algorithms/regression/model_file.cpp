#include <algorithm>
#include <array>
#include <twill/algorithms/data/detail/point_set.hpp>
#include <twill/algorithms/data/redistribute_vector.hpp>
#include <twill/algorithms/kernel/kernel_matrix.hpp>
#include <twill/algorithms/regression/detail/model_bytes.hpp>
#include <twill/algorithms/regression/detail/model_check.hpp>
#include <twill/algorithms/regression/detail/model_format.hpp>
#include <twill/algorithms/regression/model_file.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/comm/detail/shared_file.hpp>

namespace twill {
namespace detail::regression {
namespace {

/// Collective. What both saving and loading ask, so that no file is written that would not open.
template <class T>
void check_whole_model(const char* call, const KernelModel<T>& model) {
  const Communicator& ranks = model.points.distribution().communicator();
  agree(ranks, call, {}, [&] {
    check_model(call, model);
    if (model.points.rows() == 0) throw Error(text(call, ": the model has no points"));
    if (!model.kernel.built_in()) throw Error(text(call, ": a file holds only a built-in kernel, not a functor"));
  });
  kernel::agree_on_kernel(call, ranks, model.kernel.built_in(), model.points.columns());
  require_finite<T>(call, "the model's points", ranks, model.points.local());
  require_finite<T>(call, "the model's weights", ranks, model.weights.local());
}

template <class T>
Vector<T> stored_columns(const StoredModel& stored, const Distribution& rows, Index first, Index count) {
  Vector<T> vector(rows, count);
  const HostMatrix<T> own("twill::regression::model", rows.local_size(), count);
  for (Index j = 0; j < count && own.size() > 0; ++j) {
    std::copy_n(&stored.numbers[(first + j) * stored.rows + rows.index_map().to_global(0)], rows.local_size(),
                &own(0, j));
  }
  copy_across(vector.local(), own);
  return vector;
}

}  // namespace

template <class T>
std::string bytes_of_model(const char* call, const KernelModel<T>& model) {
  const Communicator& ranks = model.points.distribution().communicator();
  check_whole_model(call, model);
  const std::optional<BuiltInKernel>& kernel = model.kernel.built_in();
  StoredModel stored{{kernel->family, kernel::length_of_each_axis(kernel, model.points.columns())},
                     model.ridge,
                     model.points.rows(),
                     model.table_columns,
                     model.features,
                     model.targets,
                     {},
                     model.frame,
                     model.slopes,
                     model.amplitudes};
  for (const Vector<T>& vector : std::array{model.points, model.weights}) {
    const HostMatrix<T> whole = gather(vector);
    stored.numbers.insert(stored.numbers.end(), whole.data(), whole.data() + whole.size());
  }
  std::string bytes;
  on_first_rank(ranks, [&] { bytes = encode_model(stored); });
  return bytes;
}

template <class T>
KernelModel<T> model_from_bytes(const Communicator& communicator, const std::string& source, std::string bytes) {
  const StoredModel stored = decode_model(source, broadcast_text(communicator, std::move(bytes), 0));
  const Distribution rows(communicator, stored.rows);
  const auto axes = static_cast<Index>(stored.kernel.length_scales.size());
  KernelModel<T> model{stored.kernel,
                       stored.ridge,
                       stored_columns<T>(stored, rows, 0, axes),
                       stored_columns<T>(stored, rows, axes, static_cast<Index>(stored.targets.size())),
                       stored.features,
                       stored.targets,
                       stored.table_columns,
                       stored.frame,
                       stored.slopes,
                       stored.amplitudes};
  check_whole_model(source.c_str(), model);
  return model;
}

}  // namespace detail::regression

template <class T>
void save_model(const KernelModel<T>& model, const std::string& path) {
  const std::string bytes = detail::regression::bytes_of_model("save_model", model);
  detail::OutputFile file(model.points.distribution().communicator(), path);
  file.append(bytes);
  file.commit();
}

template <class T>
KernelModel<T> load_model(const Communicator& communicator, const std::string& path) {
  std::string bytes;
  detail::on_first_rank(communicator, [&] {
    const detail::InputFile file(path);
    detail::regression::check_model_start(
        path, file.read(0, std::min<std::size_t>(file.size(), detail::regression::model_start_bytes)));
    bytes = file.read(0, file.size());
  });
  return detail::regression::model_from_bytes<T>(communicator, path, std::move(bytes));
}

#define TWILL_INSTANTIATE(T)                                                                                          \
  template std::string detail::regression::bytes_of_model(const char*, const KernelModel<T>&);                        \
  template KernelModel<T> detail::regression::model_from_bytes(const Communicator&, const std::string&, std::string); \
  template void save_model(const KernelModel<T>&, const std::string&);                                                \
  template KernelModel<T> load_model(const Communicator&, const std::string&);
TWILL_FOR_EACH_REAL(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill
