#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/enum_names.h"
#include "core/time.h"
#include "io/json.h"

namespace eigenwatch {

// One JSON object of settings. Every getter throws an Error that names the key and the rule it breaks.
class ConfigSection {
 public:
  // `json` must outlive this.
  ConfigSection(const Json& json, std::string path);

  [[nodiscard]] bool has(const std::string& key) const { return json_.contains(key); }
  [[nodiscard]] std::vector<std::string> keys() const;

  std::optional<std::string> text(const std::string& key);
  std::string required_text(const std::string& key);
  std::string choice(const std::string& key, const std::vector<std::string>& choices);
  template <typename Enum>
  Enum choice(const std::string& key) {
    return *from_name<Enum>(choice(key, {kNames<Enum>.begin(), kNames<Enum>.end()}));
  }
  std::optional<bool> flag(const std::string& key);
  std::optional<double> number(const std::string& key);
  std::optional<std::uint64_t> count(const std::string& key, std::uint64_t least, std::uint64_t most);
  std::optional<Duration> duration(const std::string& key);
  std::vector<std::string> texts(const std::string& key);
  std::vector<double> numbers(const std::string& key);
  std::vector<ConfigSection> sections(const std::string& key);

  // For a key that takes `false` as well as values of another type.
  bool is_false(const std::string& key);

  // `true` stands for an empty object, and `false` for none.
  std::optional<ConfigSection> section(const std::string& key);

  // Refuses any key that no getter asked for.
  void finish() const;

  [[noreturn]] void refuse(const std::string& key, std::string_view rule) const;

 private:
  const Json* find(const std::string& key);
  [[nodiscard]] std::string path_of(const std::string& key) const;

  const Json& json_;
  std::string path_;
  std::set<std::string> known_;
};

}  // namespace eigenwatch
