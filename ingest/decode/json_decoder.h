#pragma once

#include <memory>

#include "ingest/decode/decoder.h"

namespace eigenwatch {

// Reads sensor messages in any of the JSON shapes in docs/formats.md.
class JsonDecoder final : public MessageDecoder {
 public:
  JsonDecoder();
  JsonDecoder(const JsonDecoder&) = delete;
  JsonDecoder& operator=(const JsonDecoder&) = delete;
  ~JsonDecoder() override;

  const Message& decode(std::string_view payload, std::string_view topic) override;

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace eigenwatch
