#pragma once

#include <bit>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "core/error.h"
#include "core/linalg/matrix.h"
#include "core/reading.h"
#include "core/text.h"
#include "io/json.h"
#include "io/timestamp.h"

// Stored structs list their members once, in a `describe(fields, value)` beside their format, and that
// one list both writes and reads them.
namespace eigenwatch::stored {

template <typename T>
Json write(const T& value);

template <typename T>
void read(const Json& json, T& value);

template <typename T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;

class Writer {
 public:
  static constexpr bool kReading = false;
  Json json = Json::object();

  template <typename T>
  void operator()(std::string_view key, const T& member) {
    json[std::string(key)] = write(member);
  }

  // For a member that is left out while it is empty, zero or false.
  template <typename T>
  void if_set(std::string_view key, const T& member) {
    if constexpr (Optional<T>) {
      if (member) (*this)(key, member);
    } else if (member != T()) {
      (*this)(key, member);
    }
  }
};

class Reader {
 public:
  static constexpr bool kReading = true;
  const Json& json;

  template <typename T>
  void operator()(std::string_view key, T&& member) const {
    const auto found = json.find(key);
    if (found == json.end() && Optional<std::remove_cvref_t<T>>) return;
    if (found == json.end()) throw Error("{} is missing", key);
    try {
      read(*found, member);
    } catch (const Error& error) {
      throw Error("{}: {}", key, error.what());
    }
  }

  template <typename T>
  void if_set(std::string_view key, T& member) const {
    if (json.contains(key)) (*this)(key, member);
  }
};

// Numbers as their own bytes, in formats that can hold those: quick, and every NaN stays the NaN it was.
template <typename Items>
struct Packed {
  static_assert(std::endian::native == std::endian::little &&
                std::is_trivially_copyable_v<typename Items::value_type>);
  Items& items;
};
template <typename Items>
Packed(Items&) -> Packed<Items>;

template <typename T>
concept IsPacked = requires(T packed) {
  []<typename Item>(Packed<Item>) {}(packed);
};

template <typename T>
concept Named = std::is_same_v<T, std::map<std::string, typename T::mapped_type>>;

template <typename T>
concept Resizable = requires(T list) {
  list.resize(1);
};

template <typename T>
concept List = requires(T list) {
  list.begin();
  list.size();
}
&&!std::is_same_v<T, std::string>;

template <typename T>
Json write(const T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string> || std::is_same_v<T, Json>) {
    return value;  // in text, NaN becomes null
  } else if constexpr (IsPacked<T>) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(value.items.data());
    return Json::binary({bytes, bytes + std::span(value.items).size_bytes()});
  } else if constexpr (Named<T>) {
    Json::object_t members;
    for (const auto& [name, member] : value) members.emplace_back(name, write(member));
    return members;
  } else if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (std::is_same_v<T, Time>) {
    return format_time(value);
  } else if constexpr (std::is_same_v<T, Duration>) {
    return value.count();
  } else if constexpr (Optional<T>) {
    return value ? write(*value) : Json();
  } else if constexpr (std::is_same_v<T, Matrix>) {
    Json columns = Json::array();
    for (const auto& column : value.colwise())
      columns.push_back(std::vector<double>(column.begin(), column.end()));
    return columns;
  } else if constexpr (List<T>) {
    Json items = Json::array();
    for (const auto& item : value) items.push_back(write(item));
    return items;
  } else {
    Writer writer;
    describe(writer, const_cast<T&>(value));  // a Writer changes nothing
    return std::move(writer.json);
  }
}

inline void require(bool holds, std::string_view expected) {
  if (!holds) throw Error("should be {}", expected);
}

template <typename T>
void read(const Json& json, T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    require(json.is_boolean(), "true or false");
    value = json.get<bool>();
  } else if constexpr (std::is_same_v<T, Json>) {
    value = json;
  } else if constexpr (IsPacked<T>) {
    require(json.is_binary() && json.get_binary().size() % sizeof value.items[0] == 0, "packed numbers");
    value.items.resize(json.get_binary().size() / sizeof value.items[0]);
    std::ranges::copy(json.get_binary(), reinterpret_cast<std::uint8_t*>(value.items.data()));
  } else if constexpr (Named<T>) {
    require(json.is_object(), "an object");
    for (const auto& member : json.items()) read(member.value(), value[member.key()]);
  } else if constexpr (std::is_same_v<T, std::vector<bool>>) {
    require(json.is_array() && std::ranges::all_of(json, &Json::is_boolean), "a list of true and false");
    value = json.get<T>();
  } else if constexpr (std::is_floating_point_v<T>) {
    require(json.is_number() || json.is_null(), "a number");
    value = json.is_null() ? static_cast<T>(kNoValue) : json.get<T>();
  } else if constexpr (std::is_integral_v<T>) {
    require(std::is_signed_v<T> ? json.is_number_integer() : json.is_number_unsigned(), "a whole number");
    value = json.get<T>();
  } else if constexpr (std::is_same_v<T, std::string>) {
    require(json.is_string(), "text");
    value = json.get<std::string>();
  } else if constexpr (std::is_enum_v<T> || std::is_same_v<T, Time>) {
    require(json.is_string(), "text");
    std::optional<T> parsed;
    if constexpr (std::is_enum_v<T>) {
      parsed = from_name<T>(json.get<std::string>());
    } else {
      parsed = parse_time(json.get<std::string>());
    }
    require(parsed.has_value(), "a known name or a time");
    value = *parsed;
  } else if constexpr (std::is_same_v<T, Duration>) {
    require(json.is_number_integer(), "a number of nanoseconds");
    value = Duration(json.get<Duration::rep>());
  } else if constexpr (Optional<T>) {
    value.reset();
    if (!json.is_null()) read(json, *(value = typename T::value_type()));
  } else if constexpr (std::is_same_v<T, Matrix>) {
    std::vector<Vector> columns;
    read(json, columns);
    for (const Vector& column : columns) require(column.size() == columns[0].size(), "columns of one length");
    value.resize(columns.empty() ? 0 : columns[0].size(), std::ssize(columns));
    for (Index c = 0; c < value.cols(); ++c) value.col(c) = columns[c];
  } else if constexpr (List<T>) {
    require(json.is_array(), "a list");
    if constexpr (Resizable<T>) value.resize(json.size());
    require(static_cast<std::size_t>(value.size()) == json.size(), "a list of another length");
    auto item = json.begin();
    for (auto& member : value) read(*item++, member);
  } else {
    require(json.is_object(), "an object");
    Reader reader{json};
    describe(reader, value);
  }
}

template <typename T>
T parse(const Json& json) {
  T value{};
  read(json, value);
  return value;
}

}  // namespace eigenwatch::stored
