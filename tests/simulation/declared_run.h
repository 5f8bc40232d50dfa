#pragma once

#include <map>
#include <string>
#include <vector>

#include "proto/catalog.h"
#include "proto/counters.h"

namespace braid::test {

// The results of simulating the YAML text `topology`, in which `${input}` names a file that contains `input`.
struct DeclaredRun {
  DeclaredRun(const std::string& topology, const std::string& input, uint64_t seed = 0, const Catalog& catalog = {},
              int fault_count = 0);

  // Returns the header of `file`, followed by its other lines, sorted.
  std::vector<std::string> get_sorted_lines(const std::string& file) const;

  std::map<std::string, std::string> files;
  Counters counters;
  int restore_count = 0;
};

}  // namespace braid::test
