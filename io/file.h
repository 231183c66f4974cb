#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "core/error.h"

// Files, with errors that name the file and the cause.
namespace eigenwatch {

using Path = std::filesystem::path;

constexpr unsigned kPrivateFile = 0600;

// A file operation failed in the operating system. The user's request itself may have been valid.
class IoError : public Error {
 public:
  using Error::Error;
};

// An open file. Every failure is an IoError that names the file and the cause.
class File {
 public:
  // "-" is standard input.
  static File open(const Path& path);
  static File open(const Path& path, int flags, unsigned permissions);
  static File standard_output();

  // A file without a name, which is deleted when it is closed.
  static File temporary();

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_regular() const;
  [[nodiscard]] std::uint64_t size() const;

  // Fill the buffer, or return less at the end of the file. read_at is thread-safe.
  std::size_t read(std::span<char> buffer);
  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const;

  void write(std::string_view bytes);
  void write_at(std::uint64_t offset, std::string_view bytes);
  void truncate(std::uint64_t length);
  void sync();
  void sync_file_system();

  // Takes an exclusive lock that lasts while this is open, or returns false if someone else has it.
  bool try_lock();

 private:
  File(int descriptor, std::string name);
  [[noreturn]] void fail(std::string_view action) const;

  int descriptor_;
  std::string name_;
};

std::string read_file(const Path& path);

// Creates the folder if it is missing, and makes it accessible only to its owner.
void make_private_folder(const Path& folder);

// Makes a new or renamed entry of the folder durable.
void sync_folder(const Path& folder);

// An output file that replaces its target atomically on commit(). "-" is standard output.
class OutputFile {
 public:
  explicit OutputFile(const Path& path, unsigned permissions = 0666);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);

  // A `durable` result survives a power cut once this returns.
  void commit(bool durable = false);

 private:
  Path target_;
  Path draft_;  // empty where the target is a stream or a device
  File file_;
  std::string buffer_;
};

void write_file_atomically(const Path& path, std::string_view content, unsigned permissions = 0666);

}  // namespace eigenwatch
