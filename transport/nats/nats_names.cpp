#include "transport/nats/nats_names.h"

#include "io/digest.h"
#include "io/user_text.h"

namespace eigenwatch {

std::string nats_token(std::string_view name) {
  constexpr std::size_t kLongestToken = 128;  // as it names a consumer's folder too
  std::string token;
  for (const char c : name) {
    const bool plain = is_letter(c) || is_digit(c) || c == '-' || c == '_';
    token += plain ? std::string(1, c) : fmt::format("={:02X}", static_cast<unsigned char>(c));
  }
  return token.size() <= kLongestToken ? token
                                       : token.substr(0, kLongestToken - 34) + "==" + file_name_for(name);
}

std::string NatsNames::values(std::string_view topic) const {
  topic = topic.substr(0, topic.rfind('/'));
  return fmt::format("{}.values.{}", name, nats_token(topic.substr(topic.find('/') + 1)));
}

}  // namespace eigenwatch
