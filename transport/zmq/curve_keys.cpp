#include "transport/zmq/curve_keys.h"

#include <zmq.h>

#include <array>

#include "core/error.h"

namespace eigenwatch {

using KeyText = std::array<char, 41>;

std::string new_secret_key() {
  KeyText public_key{};
  KeyText secret_key{};
  if (zmq_curve_keypair(public_key.data(), secret_key.data()) != 0)
    throw Error("this ZeroMQ was built without CURVE");
  return secret_key.data();
}

std::string public_key_of(const std::string& secret_key) {
  KeyText public_key{};
  if (zmq_curve_public(public_key.data(), secret_key.c_str()) != 0)
    throw Error("the secret key is no CURVE key");
  return public_key.data();
}

}  // namespace eigenwatch
