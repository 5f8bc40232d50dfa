#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <vector>

#include "linearroad/validator/answer.h"
#include "proto/multiarray.h"

namespace braid::lr::validator {

// Daily expenditures. All requests are added first, so that only the requested history rows are kept.
class ExpenditureModel {
 public:
  void add_requests(const Multiarray& events);
  // Throws if a requested row is repeated with a different toll.
  void add_history(const Multiarray& history);
  void emit_answers(const std::function<void(const Answer&)>& consume) const;

 private:
  struct Request {
    int32_t time;
    uint32_t qid;
    uint64_t key;
  };

  std::vector<Request> requests_;
  absl::flat_hash_map<uint64_t, std::optional<int64_t>> tolls_;
};

}  // namespace braid::lr::validator
