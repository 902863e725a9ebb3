#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>
#include <twill/comm/detail/agreement.hpp>
#include <twill/comm/detail/host_values.hpp>
#include <twill/comm/detail/shared_file.hpp>
#include <utility>

namespace twill::detail {
namespace {

const char* why_not_regular(const struct stat& status) {
  return S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file";
}

/// Unlike std::filesystem::canonical, this follows a link whose target does not exist yet.
std::filesystem::path follow_links(std::filesystem::path path) {
  constexpr int most_links = 40;
  std::error_code ignored;
  for (int link = 0; link < most_links && std::filesystem::is_symlink(path, ignored); ++link) {
    path = path.parent_path() / std::filesystem::read_symlink(path);
  }
  return path;
}

}  // namespace

InputFile::InputFile(const std::string& path) : path_(path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) {
    if (!S_ISREG(status.st_mode)) throw Error(text(path, ": cannot read: ", why_not_regular(status)));
    descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  }
  if (descriptor_ < 0) throw Error(text(path, ": cannot read: ", std::strerror(errno)));
  size_ = status.st_size;
}

InputFile::~InputFile() {
  close(descriptor_);
}

void InputFile::read(std::int64_t offset, void* data, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count =
        pread(descriptor_, static_cast<char*>(data) + done, bytes - done, offset + static_cast<off_t>(done));
    if (count == 0) throw Error(text(path_, ": the file is truncated"));
    if (count < 0 && errno != EINTR) throw SystemError(text(path_, ": cannot read: ", std::strerror(errno)));
    done += std::max<ssize_t>(count, 0);
  }
}

std::string InputFile::read(std::int64_t offset, std::size_t bytes) const {
  std::string data(bytes, '\0');
  read(offset, data.data(), bytes);
  return data;
}

OutputFile::OutputFile(const Communicator& communicator, const std::string& path)
    : communicator_(communicator), path_(path) {
  on_first_rank(communicator_, [&] { create(); });
  temporary_ = broadcast_text(communicator_, temporary_, 0);
}

void OutputFile::create() {
  const auto refuse = [&](const char* why) { throw Error(text(path_, ": cannot write: ", why)); };
  const std::filesystem::path target = follow_links(path_);
  struct stat old {};
  const bool replaces = stat(target.c_str(), &old) == 0;
  if (!replaces && errno != ENOENT) refuse(std::strerror(errno));
  if (replaces && !S_ISREG(old.st_mode)) refuse(why_not_regular(old));
  // Renaming would get round a read-only file's protection.
  if (replaces && access(target.c_str(), W_OK) != 0) refuse(std::strerror(errno));

  const std::string temporary = target.parent_path() / text(".twill-", getpid(), '-', std::random_device()(), ".part");
  descriptor_ = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) refuse(std::strerror(errno));
  if (replaces) fchmod(descriptor_, old.st_mode & 0777U);
  target_ = target;
  temporary_ = temporary;
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!target_.empty()) unlink(temporary_.c_str());
}

void OutputFile::fail() const {
  throw SystemError(text(path_, ": cannot write: ", std::strerror(errno)));
}

void OutputFile::write(std::int64_t offset, std::string_view bytes) {
  if (bytes.empty()) return;
  if (descriptor_ < 0) descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor_ < 0) fail();
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail();
    bytes.remove_prefix(count);
    offset += count;
  }
}

void OutputFile::commit() {
  // A network file system may report a full disk only here.
  on_every_rank(communicator_, [&] {
    if (descriptor_ >= 0 && (fsync(descriptor_) != 0 || close(std::exchange(descriptor_, -1)) != 0)) fail();
  });
  on_first_rank(communicator_, [&] {
    if (rename(temporary_.c_str(), target_.c_str()) != 0) fail();
    target_.clear();
  });
}

}  // namespace twill::detail
