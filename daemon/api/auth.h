#pragma once

#include <optional>
#include <string>

#include "daemon/api/server.h"

namespace eigenwatch {

// The headers that decide whether a request is let in.
struct RequestHeaders {
  std::string host;
  std::string authorization;
};

// Null if the caller may have a route of this access, or else the answer that says why not.
std::optional<HttpResponse> refusal_for(const RequestHeaders& caller, Access access,
                                        const HttpSettings& settings, const std::string& api_token);

HttpResponse error_response(int status, std::string_view error);

}  // namespace eigenwatch
