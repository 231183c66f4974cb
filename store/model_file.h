#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/model/model.h"
#include "io/file.h"

// A model is one JSON file, laid out in docs/formats.md. Its hash is the SHA-256 of that file's bytes.
namespace eigenwatch {

constexpr int kModelFormat = 3;

// A model with the bytes that it is known by.
struct StoredModel {
  std::shared_ptr<const Model> model;
  std::string text;
};

StoredModel encode_model(Model model);

// Throws an Error that names `source` if the text is damaged, or of a newer format.
StoredModel decode_model(std::string text, const std::string& source);

StoredModel load_model(const Path& path);

// The first digits of a hash, which events and messages use.
inline std::string short_hash(const std::string& hash) { return hash.substr(0, 16); }

}  // namespace eigenwatch
