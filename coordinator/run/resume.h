#pragma once

#include <string>
#include <vector>

namespace braid {

struct ResumeOptions {
  std::string run;
  std::vector<std::string> assignments;  // override the stored assignments of the same names
  bool accept_rebuilt_plugins = false;
};

// `braid resume`. Throws as `run_topology` does.
void resume_run(const ResumeOptions& options);

}  // namespace braid
