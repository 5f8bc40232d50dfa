#include "coordinator/run/resume.h"

#include "coordinator/recovery/run_metadata.h"
#include "coordinator/run/run.h"

namespace braid {
namespace {

namespace fs = std::filesystem;

std::string get_parameter_name(const std::string& assignment) { return assignment.substr(0, assignment.find('=')); }

}  // namespace

void resume_run(const ResumeOptions& options) {
  RunMetadata metadata = RunMetadata::load(options.run);
  for (const std::string& assignment_override : options.assignments) {
    std::erase_if(metadata.assignments, [&](const std::string& stored) {
      return get_parameter_name(stored) == get_parameter_name(assignment_override);
    });
    metadata.assignment_directories[get_parameter_name(assignment_override)] = fs::current_path();
  }
  metadata.assignments.insert(metadata.assignments.end(), options.assignments.begin(), options.assignments.end());
  ++metadata.resumes;
  metadata.restart_events.push_back({"resumed", metadata.seconds});

  const fs::path directory = fs::absolute(options.run);
  // The original working directory may be missing. Absolute paths do not need it, and a relative path fails later with
  // its own error.
  std::error_code ignored;
  fs::current_path(metadata.working_directory, ignored);
  run_topology({.command = metadata.command,
                .topology = metadata.topology,
                .assignments = metadata.assignments,
                .out = directory,
                .accept_rebuilt_plugins = options.accept_rebuilt_plugins},
               metadata);
}

}  // namespace braid
