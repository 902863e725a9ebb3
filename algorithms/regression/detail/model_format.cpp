#include <cstring>
#include <twill/algorithms/regression/detail/frame.hpp>
#include <twill/algorithms/regression/detail/model_format.hpp>
#include <twill/core/detail/text.hpp>
#include <twill/core/error.hpp>

namespace twill::detail::regression {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a model's file is little-endian");

constexpr std::string_view model_magic = "TWILLKRR";
// Raise it when the layout changes, and keep reading the files of every earlier number.
constexpr Index model_version = 2;

/// FNV-1a.
std::uint64_t checksum_of(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
  return hash;
}

class FieldWriter {
 public:
  template <class Number>
  void number(Number value) {
    static_assert(sizeof(Number) == 8);
    raw(&value, sizeof value);
  }

  void string(std::string_view value) {
    number(value.size());
    bytes += value;
  }

  void raw(const void* data, std::size_t count) { bytes.append(static_cast<const char*>(data), count); }

  std::string bytes;
};

class FieldReader {
 public:
  FieldReader(const std::string& path, std::string_view bytes) : path_(path), rest_(bytes) {}

  [[noreturn]] void fail(const char* cause) const { throw Error(text(path_, ": the model is damaged: ", cause)); }

  template <class Number>
  Number number() {
    Number value{};
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  /// Of things that each take at least a byte of what follows.
  std::size_t count() {
    const auto value = number<std::uint64_t>();
    if (value > rest_.size()) fail("it counts more than it holds");
    return value;
  }

  std::string string() { return std::string(take(count())); }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view take(std::size_t count) {
    if (count > rest_.size()) fail("it is cut short");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  const std::string& path_;
  std::string_view rest_;
};

void write_columns(FieldWriter& out, const std::vector<ModelColumn>& columns) {
  out.number(columns.size());
  for (const ModelColumn& column : columns) {
    out.string(column.name);
    out.number(column.position);
    out.number(column.offset);
    out.number(column.scale);
  }
}

std::vector<ModelColumn> read_columns(FieldReader& in) {
  std::vector<ModelColumn> columns;
  for (std::size_t left = in.count(); left > 0; --left) {
    columns.push_back({in.string(), in.number<Index>(), in.number<double>(), in.number<double>()});
  }
  return columns;
}

void write_list(FieldWriter& out, const std::vector<double>& list) {
  out.number(list.size());
  for (const double number : list) out.number(number);
}

std::vector<double> read_list(FieldReader& in) {
  std::vector<double> list;
  for (std::size_t left = in.count(); left > 0; --left) list.push_back(in.number<double>());
  return list;
}

/// What version 2 adds.
void write_process(FieldWriter& out, const StoredModel& model) {
  const Sphere sphere = model.frame.sphere.value_or(Sphere{-1, -1});
  out.number(sphere.longitude);
  out.number(sphere.latitude);
  for (const auto* list : {&model.frame.center, &model.frame.rotation, &model.slopes, &model.amplitudes})
    write_list(out, *list);
}

void read_process(FieldReader& in, StoredModel& model) {
  const Sphere sphere{in.number<Index>(), in.number<Index>()};
  if (sphere.longitude >= 0) model.frame.sphere = sphere;
  for (auto* list : {&model.frame.center, &model.frame.rotation, &model.slopes, &model.amplitudes})
    *list = read_list(in);
}

KernelFamily read_family(FieldReader& in) {
  const std::string stored = in.string();
  for (const KernelFamily family : {KernelFamily::gaussian, KernelFamily::matern12, KernelFamily::matern32,
                                    KernelFamily::matern52, KernelFamily::laplacian}) {
    if (stored == name(family)) return family;
  }
  in.fail("its kernel is unknown");
}

}  // namespace

std::string encode_model(const StoredModel& model) {
  FieldWriter out{std::string(model_magic)};
  out.number(model_version);
  out.string(name(model.kernel.family));
  out.number(model.ridge);
  out.number(model.rows);
  out.number(model.table_columns);
  write_columns(out, model.features);
  write_columns(out, model.targets);
  write_process(out, model);
  for (const double length : model.kernel.length_scales) out.number(length);
  out.raw(model.numbers.data(), model.numbers.size() * sizeof(double));
  out.number(checksum_of(out.bytes));
  return out.bytes;
}

void check_model_start(const std::string& path, std::string_view start) {
  if (start.substr(0, model_magic.size()) != model_magic) {
    throw Error(text(path, ": is not a Twill model, or is damaged: it does not start with ", model_magic));
  }
  FieldReader in(path, start.substr(model_magic.size()));
  const auto version = in.number<Index>();
  if (version < 1) in.fail("its format version is below 1");
  if (version > model_version) {
    throw Error(text(path, ": has format version ", version, ", and this Twill reads up to version ", model_version,
                     "; open it with a newer Twill"));
  }
}

StoredModel decode_model(const std::string& path, std::string_view bytes) {
  check_model_start(path, bytes);
  const std::string_view content = bytes.substr(0, std::max(model_start_bytes, bytes.size() - sizeof(std::uint64_t)));
  FieldReader in(path, content.substr(model_start_bytes));
  if (FieldReader(path, bytes.substr(content.size())).number<std::uint64_t>() != checksum_of(content)) {
    in.fail("its checksum is wrong, so it was cut short or changed");
  }

  StoredModel model;
  model.kernel.family = read_family(in);
  model.ridge = in.number<double>();
  const std::size_t rows = in.count();
  model.rows = static_cast<Index>(rows);
  model.table_columns = in.number<Index>();
  model.features = read_columns(in);
  model.targets = read_columns(in);
  if (FieldReader(path, bytes.substr(model_magic.size())).number<Index>() >= 2) read_process(in, model);
  const std::size_t axes = axes_of(static_cast<Index>(model.features.size()), model.frame.sphere);
  model.kernel.length_scales.resize(axes);
  for (double& length : model.kernel.length_scales) length = in.number<double>();

  const std::size_t row_bytes = (axes + model.targets.size()) * sizeof(double);
  if (rows == 0 || model.features.empty() || in.rest().size() % row_bytes != 0 ||
      in.rest().size() / row_bytes != rows) {
    in.fail("its sizes do not match its length");
  }
  model.numbers.resize(in.rest().size() / sizeof(double));
  std::memcpy(model.numbers.data(), in.rest().data(), in.rest().size());
  return model;
}

}  // namespace twill::detail::regression
