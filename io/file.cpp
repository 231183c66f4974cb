#include "io/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "core/error.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kBufferBytes = 1 << 16;

std::string last_error() { return std::generic_category().message(errno); }

// Repeats a call that may do part of the work or be interrupted. Returns -1 on failure.
template <typename Call>
ssize_t transfer(std::size_t size, Call call) {
  std::size_t done = 0;
  while (done < size) {
    const ssize_t count = call(done);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return -1;
    if (count == 0) break;
    done += count;
  }
  return static_cast<ssize_t>(done);
}

bool is_stream(const Path& path) {
  std::error_code ignored;
  return path == "-" || path.string().starts_with("/dev/") || path.string().starts_with("/proc/") ||
         (std::filesystem::exists(path, ignored) && !std::filesystem::is_regular_file(path, ignored));
}

File open_output(const Path& target, const Path& draft, unsigned permissions) {
  if (target == "-") return File::standard_output();
  if (draft.empty()) return File::open(target, O_WRONLY | O_APPEND, 0);
  try {
    return File::open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, permissions);
  } catch (const Error&) {
    throw IoError("cannot write {}: {}", target.string(), last_error());
  }
}

}  // namespace

File::File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {
  if (descriptor_ < 0) fail("open");
}

File File::open(const Path& path) {
  if (path == "-") return {dup(STDIN_FILENO), "standard input"};
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    throw Error("{} is a folder, not a file", path.string());
  }
  return open(path, O_RDONLY, 0);
}

File File::open(const Path& path, int flags, unsigned permissions) {
  return {::open(path.c_str(), flags | O_CLOEXEC, permissions), path.string()};
}

File File::standard_output() { return {dup(STDOUT_FILENO), "standard output"}; }

File File::temporary() {
  // /tmp is often in memory, where a spooled history file may not fit.
  const char* chosen = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): nothing sets variables
  const std::string folder = chosen != nullptr ? chosen : "/var/tmp";
  std::string name = folder + "/eigenwatch-XXXXXX";
  File file(mkostemp(name.data(), O_CLOEXEC),
            fmt::format("a temporary file in {} (set TMPDIR to use another folder)", folder));
  unlink(name.c_str());
  return file;
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

void File::fail(std::string_view action) const {
  throw IoError("cannot {} {}: {}", action, name_, last_error());
}

bool File::is_regular() const {
  struct stat status {};
  return fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
}

std::uint64_t File::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail("measure");
  return status.st_size;
}

std::size_t File::read(std::span<char> buffer) {
  const ssize_t count = transfer(buffer.size(), [&](std::size_t done) {
    return ::read(descriptor_, &buffer[done], buffer.size() - done);
  });
  if (count < 0) fail("read");
  return count;
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> buffer) const {
  const ssize_t count = transfer(buffer.size(), [&](std::size_t done) {
    return pread(descriptor_, &buffer[done], buffer.size() - done, static_cast<off_t>(offset + done));
  });
  if (count < 0) fail("read");
  return count;
}

void File::write(std::string_view bytes) {
  const auto call = [&](std::size_t done) { return ::write(descriptor_, &bytes[done], bytes.size() - done); };
  if (transfer(bytes.size(), call) != std::ssize(bytes)) fail("write");
}

void File::write_at(std::uint64_t offset, std::string_view bytes) {
  const auto call = [&](std::size_t done) {
    return pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
  };
  if (transfer(bytes.size(), call) != std::ssize(bytes)) fail("write");
}

void File::truncate(std::uint64_t length) {
  if (ftruncate(descriptor_, static_cast<off_t>(length)) != 0) fail("truncate");
}

void File::sync() {
  if (fsync(descriptor_) != 0) fail("sync");
}

void File::sync_file_system() {
  if (syncfs(descriptor_) != 0) fail("sync");
}

bool File::try_lock() {
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) fail("lock");
  return false;
}

std::string read_file(const Path& path) {
  File file = File::open(path);
  std::string content;
  for (std::size_t room = file.size() + 1;; room = kBufferBytes) {
    const std::size_t known = content.size();
    content.resize(known + room);
    const std::size_t count = file.read({&content[known], room});
    content.resize(known + count);
    if (count < room) return content;
  }
}

void make_private_folder(const Path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw IoError("cannot create {}: {}", folder.string(), error.message());
  std::filesystem::permissions(folder, std::filesystem::perms::owner_all, error);  // may fail if not ours
}

void sync_folder(const Path& folder) {
  File::open(folder.empty() ? "." : folder, O_RDONLY | O_DIRECTORY, 0).sync();
}

OutputFile::OutputFile(const Path& path, unsigned permissions)
    : target_(is_stream(path) || !std::filesystem::is_symlink(path)
                  ? path
                  : std::filesystem::weakly_canonical(path)),
      draft_(is_stream(path) ? "" : fmt::format("{}.{}.tmp", target_.string(), getpid())),
      file_(open_output(target_, draft_, permissions)) {}

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  buffer_ += bytes;
  if (buffer_.size() < kBufferBytes) return;
  file_.write(buffer_);
  buffer_.clear();
}

void OutputFile::commit(bool durable) {
  file_.write(std::exchange(buffer_, {}));
  if (draft_.empty()) return;
  if (durable) file_.sync();
  if (rename(draft_.c_str(), target_.c_str()) != 0)
    throw IoError("cannot write {}: {}", target_.string(), last_error());
  draft_.clear();
  if (durable) sync_folder(target_.parent_path());
}

void write_file_atomically(const Path& path, std::string_view content, unsigned permissions) {
  OutputFile output(path, permissions);
  output.write(content);
  output.commit(true);
}

}  // namespace eigenwatch
