#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "linearroad/drive/due_times.h"
#include "linearroad/validator/answer_parser.h"
#include "proto/plan/plan.h"
#include "proto/wire/node_metrics.h"
#include "runtime/connectors/file/output_statistics.h"
#include "runtime/os/output_file.h"

namespace braid::lr {

// Timestamps an engine's answers, and records them as a Braid run does: in one file per type, or as digests.
class AnswerRecorder {
 public:
  // `store` applies only to tolls and alerts: the other answers are few, and may have several correct values.
  AnswerRecorder(const std::filesystem::path& directory, const validator::Layout& layout, Store store,
                 const DueTimes& due_times);

  // Records complete `lines` that arrived at `now_ns`, replacing their Emit. `validator::parser_padding` readable bytes
  // must follow them. Throws if a line looks like an answer but does not match the layout.
  void record_lines(std::string_view lines, int64_t now_ns);

  void close();
  OutputMetrics get_metrics(validator::Query query) const;
  uint64_t get_other_line_count() const { return other_lines_; }

 private:
  struct Output {
    Output(const std::filesystem::path& directory, validator::Query query);

    OutputFile file;
    std::string text;
    OutputStatistics statistics;
  };

  void record_second(std::span<const validator::ActualAnswer> answers, int64_t now_ns);
  void format(const validator::ActualAnswer& answer, int64_t response_ms, std::string& text) const;

  validator::AnswerFormat format_;
  Store store_;
  const DueTimes& due_times_;
  validator::AnswerBatch batch_{.file = "the engine's answers"};
  validator::ByQuery<std::unique_ptr<Output>> outputs_;
  uint64_t line_count_ = 0;
  uint64_t other_lines_ = 0;
};

std::string get_answer_file_name(validator::Query query);

}  // namespace braid::lr
