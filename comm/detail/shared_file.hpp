#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <twill/comm/communicator.hpp>

// Files that many ranks read or write at once, each at its own offsets. POSIX calls do it, because they name the cause
// of a failure, such as a full disk, and MPI-IO libraries often do not.
namespace twill::detail {

/// A regular file, open for reading on this rank. Its calls are local and throw an Error that names the file.
class InputFile {
 public:
  explicit InputFile(const std::string& path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  const std::string& path() const { return path_; }
  std::int64_t size() const { return size_; }
  void read(std::int64_t offset, void* data, std::size_t bytes) const;
  std::string read(std::int64_t offset, std::size_t bytes) const;

 private:
  std::string path_;
  int descriptor_ = -1;
  std::int64_t size_ = 0;
};

/// A new file that takes the place of `path` only when it is whole. If it is dropped before commit(), the old file
/// stays.
class OutputFile {
 public:
  /// Collective. A symbolic link is followed, and the old file's permissions are kept.
  OutputFile(const Communicator& communicator, const std::string& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  const std::string& path() const { return path_; }

  /// Local. Throws a SystemError.
  void write(std::int64_t offset, std::string_view bytes);

  /// Collective.
  void commit();

 private:
  void create();
  [[noreturn]] void fail() const;

  Communicator communicator_;
  std::string path_;
  std::string target_;
  std::string temporary_;
  int descriptor_ = -1;
};

}  // namespace twill::detail
