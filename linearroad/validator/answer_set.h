#pragma once

#include <set>

#include "linearroad/scratch/scratch_file.h"
#include "linearroad/validator/run_record.h"

namespace braid::lr::validator {

// The answers that the user named: files, pipes, and directories at any depth.
class AnswerSet {
 public:
  // In directories, skips the files in `excluded_paths` and those whose names show that they hold no answers.
  AnswerSet(const std::vector<std::string>& paths, std::vector<std::string> excluded_paths);

  const std::vector<AnswerFile>& get_files() const { return files_; }
  // The Braid run that produced the files, if any, with only the outputs that were named.
  const std::optional<RunRecord>& get_run() const { return run_; }

 private:
  void add_pipe(const std::string& path);
  void add_directory(const std::filesystem::path& directory);
  void add_named_file(const std::filesystem::path& file);
  void add_file(const std::filesystem::path& file);
  void add_run(RunRecord run);

  std::vector<std::string> excluded_paths_;
  std::vector<AnswerFile> files_;
  std::set<std::filesystem::path> seen_;
  std::vector<ScratchFile> scratch_files_;
  std::optional<RunRecord> run_;
};

// False if either file does not exist.
bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other);

}  // namespace braid::lr::validator
