#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "config/connections.h"

namespace eigenwatch {

// Makes `links` those that `wanted` lists, in its order. A link that takes() one of the settings stays open.
// The others are shown to `retire`, and closed.
//
// What can be opened beside the old links is opened first, so that the commonest failure, a port in use,
// leaves them as they were. After any other failure `links` holds those that are open.
template <typename Link, typename Settings, typename Open, typename Retire>
void reconcile(std::vector<std::unique_ptr<Link>>& links, const std::vector<Settings>& wanted, Open open,
               Retire retire) {
  std::vector<Link*> leaving;
  for (const auto& link : links) leaving.push_back(link.get());
  std::vector<Link*> chosen(wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const auto found = std::ranges::find_if(leaving, [&](Link* link) { return link->takes(wanted[i]); });
    if (found == leaving.end()) continue;
    chosen[i] = *found;
    leaving.erase(found);
  }

  const auto port_of = [](const Settings& settings) {
    const std::string address = address_of(settings.transport);
    return address.substr(address.rfind(':'));
  };
  std::vector<std::unique_ptr<Link>> opened;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const auto clashes = [&](const Link* link) { return port_of(link->settings) == port_of(wanted[i]); };
    if (chosen[i] == nullptr && std::ranges::none_of(leaving, clashes))
      chosen[i] = opened.emplace_back(open(wanted[i])).get();
  }

  if (!leaving.empty()) retire(leaving);
  std::erase_if(links, [&](const auto& link) { return std::ranges::count(leaving, link.get()) > 0; });
  std::ranges::move(opened, std::back_inserter(links));
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (chosen[i] == nullptr) chosen[i] = links.emplace_back(open(wanted[i])).get();
  }
  std::ranges::sort(links, {}, [&](const auto& link) { return std::ranges::find(chosen, link.get()); });
}

}  // namespace eigenwatch
