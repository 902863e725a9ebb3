#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <twill/formats/npy.hpp>
#include <twill/formats/text_file.hpp>
#include <vector>

namespace twill::formats {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr bool machine_is_big_endian = boost::endian::order::native == boost::endian::order::big;

std::uint64_t unsigned_at(const char* bytes, int size, bool big_endian) {
  std::uint64_t value = 0;
  for (int i = 0; i < size; ++i) value = value << 8U | static_cast<unsigned char>(bytes[big_endian ? i : size - 1 - i]);
  return value;
}

template <class Number, class Bits>
double from_bits(std::uint64_t bits) {
  const auto narrow = static_cast<Bits>(bits);
  Number number = 0;
  std::memcpy(&number, &narrow, sizeof(number));
  return static_cast<double>(number);
}

double from_half(std::uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10U & 31U);
  const auto fraction = static_cast<double>(bits & 1023U);
  double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31)
    size = fraction == 0 ? std::numeric_limits<double>::infinity() : std::numeric_limits<double>::quiet_NaN();
  return (bits >> 15U) != 0 ? -size : size;
}

/// One real number, or one part of a complex one.
double number_at(const char* bytes, char kind, int size, bool big_endian) {
  const std::uint64_t bits = unsigned_at(bytes, size, big_endian);
  if (kind == 'u' || kind == 'b') return static_cast<double>(bits);
  if (kind == 'i') {
    const std::uint64_t sign = std::uint64_t{1} << (8U * std::max(size, 1) - 1);
    return from_bits<std::int64_t, std::uint64_t>((bits ^ sign) - sign);
  }
  if (size == 2) return from_half(bits);
  return size == 4 ? from_bits<float, std::uint32_t>(bits) : from_bits<double, std::uint64_t>(bits);
}

/// The Python dictionary that describes the array.
class NpyDictionary {
 public:
  NpyDictionary(const std::string& path, std::string text) : path_(path), text_(std::move(text)) {
    std::replace(text_.begin(), text_.end(), '"', '\'');
    text_.erase(std::remove(text_.begin(), text_.end(), ' '), text_.end());
  }

  void read_type(NpyHeader& header) const {
    if (after("descr").substr(0, 1) == "[") throw Error(path_ + ": holds records with named fields, not plain numbers");
    const std::string_view descr = between(after("descr"), '\'', '\'');
    const std::string_view type = descr.substr(std::min(descr.size(), descr.find_first_not_of("<>|=")));
    const std::vector<std::string_view> known{"b1", "i1", "i2", "i4", "i8", "u1", "u2",
                                              "u4", "u8", "f2", "f4", "f8", "c8", "c16"};
    if (std::find(known.begin(), known.end(), type) == known.end()) {
      throw Error(detail::text(path_, ": has the type ", in_quotes(descr),
                               "; save it as integers, floats or complex numbers", " of up to 64 bits a part"));
    }
    header.kind = type[0];
    header.item_bytes = std::stoi(std::string(type.substr(1)));
    header.big_endian = descr[0] == '>' || (descr[0] != '<' && machine_is_big_endian);
  }

  bool fortran_order() const {
    const std::string_view value = after("fortran_order");
    if (value.substr(0, 4) != "True" && value.substr(0, 5) != "False") fail();
    return value[0] == 'T';
  }

  std::vector<std::int64_t> shape() const {
    std::vector<std::int64_t> sizes;
    for (std::string_view rest = between(after("shape"), '(', ')'); !rest.empty();) {
      const auto parsed = std::from_chars(rest.data(), rest.data() + rest.size(), sizes.emplace_back());
      if (parsed.ec != std::errc() || sizes.back() < 0) fail();
      rest.remove_prefix(parsed.ptr - rest.data());
      rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of("L,")));  // Python 2 wrote 3L
    }
    return sizes;
  }

 private:
  [[noreturn]] void fail() const { throw Error(path_ + ": its header is damaged: " + in_quotes(text_)); }

  std::string_view after(const std::string& key) const {
    const std::size_t place = text_.find('\'' + key + "':");
    if (place == std::string::npos) fail();
    return std::string_view(text_).substr(place + key.size() + 3);
  }

  std::string_view between(std::string_view text, char open, char close) const {
    const std::size_t end = text.find(close, 1);
    if (end == std::string_view::npos || text[0] != open) fail();
    return text.substr(1, end - 1);
  }

  const std::string& path_;
  std::string text_;
};

}  // namespace

NpyHeader read_npy_header(const detail::InputFile& file, bool may_have_planes) {
  const std::string& path = file.path();
  if (file.size() == 0) throw Error(path + ": the file is empty");
  const std::string start = file.read(0, std::min<std::int64_t>(file.size(), npy_magic.size()));
  if (start != npy_magic.substr(0, start.size())) {
    throw Error(path + (start.substr(0, 2) == "PK" ? ": is a zip archive, as numpy.savez writes; use numpy.save"
                                                   : ": is not a .npy file"));
  }
  const int version = static_cast<unsigned char>(file.read(6, 2)[0]);
  if (version < 1 || version > 3)
    throw Error(detail::text(path, ": has .npy format ", version, ", and Twill reads 1 to 3"));
  const int length_bytes = version == 1 ? 2 : 4;
  const std::uint64_t length = unsigned_at(file.read(8, length_bytes).data(), length_bytes, false);

  NpyHeader header;
  header.data_offset = 8 + length_bytes + static_cast<std::int64_t>(length);
  if (header.data_offset > file.size()) throw Error(path + ": the file is truncated within its header");
  const NpyDictionary dictionary(path, file.read(8 + length_bytes, length));
  dictionary.read_type(header);
  header.fortran_order = dictionary.fortran_order();
  const std::vector<std::int64_t> shape = dictionary.shape();
  if (shape.empty() || shape.size() > (may_have_planes ? 3 : 2)) {
    throw Error(detail::text(path, ": has ", shape.size(), " dimensions, and ",
                             may_have_planes ? "a grid has 2 or 3" : "a matrix has 1 or 2"));
  }
  header.one_dimensional = shape.size() == 1;
  header.rows = shape[shape.size() == 3 ? 1 : 0];
  header.columns = header.one_dimensional ? 1 : shape.back();
  if (shape.size() == 3) header.planes = shape[0];

  const double claimed = static_cast<double>(header.planes.value_or(1)) * static_cast<double>(header.rows) *
                         static_cast<double>(header.columns) * header.item_bytes;
  const auto present = static_cast<double>(file.size() - header.data_offset);
  if (claimed != present) {
    throw Error(detail::text(path, ": the header gives ", header.planes ? detail::text(*header.planes, 'x') : "",
                             header.rows, 'x', header.columns, " entries in ", std::setprecision(16), claimed,
                             " bytes, but ", present, " follow; ",
                             claimed > present ? "the file is truncated" : "the file holds more than one array"));
  }
  return header;
}

void read_npy_items(const detail::InputFile& file, const NpyHeader& header, std::int64_t first, std::int64_t count,
                    bool as_complex, double* out) {
  const std::int64_t offset = header.data_offset + first * header.item_bytes;
  const int parts = header.is_complex() ? 2 : 1;
  const int part_bytes = header.item_bytes / parts;
  const bool as_stored =
      header.kind == (as_complex ? 'c' : 'f') && part_bytes == 8 && header.big_endian == machine_is_big_endian;
  if (as_stored) return file.read(offset, out, count * header.item_bytes);

  const std::string bytes = file.read(offset, count * header.item_bytes);
  for (const char* item = bytes.data(); item != bytes.data() + bytes.size(); item += header.item_bytes) {
    *out++ = number_at(item, header.kind, part_bytes, header.big_endian);
    if (as_complex) *out++ = parts == 2 ? number_at(item + part_bytes, header.kind, part_bytes, header.big_endian) : 0;
  }
}

std::string npy_header_bytes(const std::vector<std::int64_t>& shape, bool is_complex) {
  constexpr char length = 118;  // the data then starts at 128, a multiple of 64, and any shape fits
  std::string sizes = detail::text(shape.front(), shape.size() == 1 ? "," : "");
  for (std::size_t axis = 1; axis < shape.size(); ++axis) sizes += detail::text(", ", shape[axis]);
  std::string dictionary = detail::text("{'descr': '", machine_is_big_endian ? '>' : '<', is_complex ? "c16" : "f8",
                                        "', 'fortran_order': False, 'shape': (", sizes, "), }");
  dictionary.resize(length - 1, ' ');
  return detail::text(npy_magic, '\1', '\0', length, '\0', dictionary, '\n');
}

}  // namespace twill::formats
