#pragma once

#include "linearroad/scratch/scratch_file.h"
#include "linearroad/validator/expected_answers.h"
#include "proto/row_source.h"

namespace braid::lr::validator {

// Makes the rows of any paths that `open_rows` accepts rereadable, by copying pipes to a temporary file.
class RowFiles {
 public:
  RowFiles(std::vector<std::string> paths, const Schema& schema);

  // Returns an empty function if there are no paths. The result must not outlive this object.
  Rows get_rows();

  // These two are valid after the first pass.
  uint64_t get_row_count() const { return row_count_; }
  const std::vector<FileDigest>& get_digests() const { return digests_; }

 private:
  void read(const std::function<void(const Multiarray&)>& consume);

  std::vector<std::string> paths_;
  const Schema& schema_;
  std::optional<ScratchFile> scratch_file_;
  uint64_t row_count_ = 0;
  std::vector<FileDigest> digests_;
};

}  // namespace braid::lr::validator
