#pragma once

#include <vector>

#include "store/audit_format.h"

namespace eigenwatch {

struct AuditKeys {
  std::vector<std::string> keys;  // each record must be signed with one of them, if there are any
  std::uint64_t from = 1;         // the first record that must be
};

struct VerifiedAudit {
  std::uint64_t first = 1;  // later, if old records have been retired
  ChainPosition last;
  bool has_signatures = false;
};

// Throws an Error that names the first place where the log is not as it was written: a record edited,
// removed, reordered or not signed, or the end cut off. It may run beside the daemon.
VerifiedAudit verify_audit(const Path& folder, const AuditKeys& keys = {});

}  // namespace eigenwatch
