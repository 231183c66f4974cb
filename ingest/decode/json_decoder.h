#pragma once

#include <memory>

#include "ingest/decode/decoder.h"
#include "ingest/decode/mapping.h"

namespace eigenwatch {

// Reads sensor messages in JSON, by a mapping and the built-in shapes that docs/gateways.md lists.
class JsonDecoder final : public MessageDecoder {
 public:
  explicit JsonDecoder(const Mapping& mapping = {});
  JsonDecoder(const JsonDecoder&) = delete;
  JsonDecoder& operator=(const JsonDecoder&) = delete;
  ~JsonDecoder() override;

  Message& decode(std::string_view payload, std::string_view topic) override;

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace eigenwatch
