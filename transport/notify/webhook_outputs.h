#pragma once

#include <memory>

#include "transport/base/endpoint.h"
#include "transport/notify/webhook_settings.h"

namespace eigenwatch {

// A webhook, or an Alertmanager.
std::unique_ptr<ReliableOutput> open_webhook_output(const WebhookSettings& settings);

}  // namespace eigenwatch
