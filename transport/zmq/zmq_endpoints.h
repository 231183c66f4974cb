#pragma once

#include <memory>
#include <vector>

#include "transport/base/endpoint.h"
#include "transport/zmq/zmq_settings.h"

// These throw an Error that names the endpoint if it cannot be used. `on_refusal` is called, from another
// thread, for each connection whose key is not allowed.
namespace eigenwatch {

std::unique_ptr<Input> open_zmq_input(const ZmqSettings& settings, const std::vector<std::string>& topics,
                                      std::function<void()> on_refusal = {});
std::unique_ptr<Output> open_zmq_output(const ZmqSettings& settings, std::function<void()> on_refusal = {});

}  // namespace eigenwatch
