#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/align/aligner.h"

namespace eigenwatch {

// Encodes one asset's readings as JSON sensor messages. With an empty asset name, the messages name no asset.
class MessageEncoder {
 public:
  MessageEncoder(std::string_view asset, const std::vector<std::string>& sensors);

  // Appends one message, in which a missing reading is null and an absent one is not mentioned.
  void encode(const Readings& readings, std::string& out) const;

 private:
  std::string opening_;
  std::vector<std::string> keys_;
};

}  // namespace eigenwatch
