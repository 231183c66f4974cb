#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "transport/base/settings.h"

namespace eigenwatch {

// Makes `endpoints` those that `wanted` lists, in its order. One that adopts() one of the settings stays
// open. The others are passed to `retire`, and closed.
//
// New endpoints are opened before the old ones are closed where they can be, so that the commonest failure, a
// port in use, changes nothing. After any other failure `endpoints` has those that are open.
template <typename Opened, typename Settings, typename Open, typename Retire>
void reconcile(std::vector<std::unique_ptr<Opened>>& endpoints, const std::vector<Settings>& wanted,
               Open open, Retire retire) {
  std::vector<Opened*> leaving;
  for (const auto& endpoint : endpoints) leaving.push_back(endpoint.get());
  std::vector<Opened*> chosen(wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const auto found =
        std::ranges::find_if(leaving, [&](Opened* endpoint) { return endpoint->adopts(wanted[i]); });
    if (found == leaving.end()) continue;
    chosen[i] = *found;
    leaving.erase(found);
  }

  const auto port_of = [](const Settings& settings) {
    const std::string address = settings.transport.address();
    return address.substr(address.rfind(':'));
  };
  std::vector<std::unique_ptr<Opened>> opened;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const auto clashes = [&](const Opened* endpoint) {
      return port_of(endpoint->settings) == port_of(wanted[i]);
    };
    if (chosen[i] == nullptr && std::ranges::none_of(leaving, clashes))
      chosen[i] = opened.emplace_back(open(wanted[i])).get();
  }

  if (!leaving.empty()) retire(leaving);
  std::erase_if(endpoints,
                [&](const auto& endpoint) { return std::ranges::count(leaving, endpoint.get()) > 0; });
  std::ranges::move(opened, std::back_inserter(endpoints));
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (chosen[i] == nullptr) chosen[i] = endpoints.emplace_back(open(wanted[i])).get();
  }
  std::ranges::sort(endpoints, {},
                    [&](const auto& endpoint) { return std::ranges::find(chosen, endpoint.get()); });
}

}  // namespace eigenwatch
