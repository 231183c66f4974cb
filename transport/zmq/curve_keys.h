#pragma once

#include <string>

// CURVE keys as text, in ZeroMQ's Z85.
namespace eigenwatch {

std::string new_secret_key();
std::string public_key_of(const std::string& secret_key);

}  // namespace eigenwatch
