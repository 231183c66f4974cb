#include "daemon/api/auth.h"

#include "io/digest.h"
#include "io/user_text.h"

namespace eigenwatch {
namespace {

// A web site can point a name of its own at this machine, and its pages could then read the answers. It
// cannot do that with an address, or with a name that is ours.
bool is_our_name(std::string_view host, const std::vector<std::string>& names) {
  if (host.starts_with('[')) return true;
  host = host.substr(0, host.find(':'));
  if (host.find_first_not_of("0123456789.") == std::string_view::npos) return true;
  return std::ranges::any_of(
      names, [&](const std::string& name) { return std::ranges::equal(host, name, {}, to_lower, to_lower); });
}

}  // namespace

HttpResponse error_response(int status, std::string_view error) {
  return {.body = to_text({{"error", error}}) + '\n', .status = status};
}

std::optional<HttpResponse> refusal_for(const RequestHeaders& caller, Access access,
                                        const HttpSettings& settings, const std::string& api_token) {
  const auto shows = [&](const std::string& token) {
    return secrets_match(caller.authorization, "Bearer " + token);
  };
  if (access == Access::kAnyone || shows(api_token)) return std::nullopt;
  if (access == Access::kOperator)
    return error_response(401, "this needs the token in the state folder's api-token file");
  if (settings.token) {
    if (shows(*settings.token)) return std::nullopt;
    return error_response(401, "this needs the token in the file that http.token_file names");
  }
  if (is_our_name(caller.host, settings.names)) return std::nullopt;
  return error_response(
      403, "this daemon is not known by that name; use its address, or add the name to http.names");
}

}  // namespace eigenwatch
