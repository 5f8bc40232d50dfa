#pragma once

#include <cstdint>
#include <format>

#include "proto/error.h"

namespace braid {

// The failures that a run can recover from, since they may be transient.
enum class FailureKind : uint8_t {
  none,
  process_exit,      // a node's process exited
  corrupt_snapshot,  // the snapshot has been removed, so an earlier checkpoint will be used
};

class RecoverableError : public Error {
 public:
  template <class... Args>
  RecoverableError(FailureKind failure_kind, std::format_string<Args...> format, Args&&... args)
      : Error(format, std::forward<Args>(args)...), kind_(failure_kind) {}

  FailureKind get_kind() const { return kind_; }

 private:
  FailureKind kind_;
};

inline FailureKind get_failure_kind(const std::exception& error) {
  const auto* recoverable = dynamic_cast<const RecoverableError*>(&error);
  return recoverable != nullptr ? recoverable->get_kind() : FailureKind::none;
}

}  // namespace braid
