#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/align/aligner.h"

namespace eigenwatch {

// Writes one asset's readings as sensor messages, or with an empty name those of a whole plant.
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
