#include "linearroad/drive/answer_recorder.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>

#include "proto/detail/format_text.h"
#include "runtime/os/clock.h"

namespace braid::lr {

using namespace validator;

std::string get_answer_file_name(Query query) { return std::format("{}.csv", output_names[query]); }

AnswerRecorder::Output::Output(const std::filesystem::path& directory, Query query)
    : file(directory / get_answer_file_name(query)), statistics(deadlines_ms[query]) {}

AnswerRecorder::AnswerRecorder(const std::filesystem::path& directory, const Layout& layout, Store store,
                               const DueTimes& due_times)
    : format_{.layout = layout, .emit = EmitFormat::none}, store_(store), due_times_(due_times) {
  format_.judged.fill(true);
  for (const Query query : all_queries) outputs_[query] = std::make_unique<Output>(directory, query);
}

void AnswerRecorder::record_lines(std::string_view lines, int64_t now_ns) {
  parse_answers(lines, line_count_ + 1, format_, batch_);
  line_count_ += std::ranges::count(lines, '\n');
  other_lines_ += batch_.other_lines;
  for (std::span<const ActualAnswer> remaining = batch_.answers; !remaining.empty();) {
    const auto end = std::ranges::find_if(remaining, [&first = remaining.front()](const ActualAnswer& answer) {
      return answer.query != first.query || answer.slots[time_slot] != first.slots[time_slot];
    });
    record_second({remaining.begin(), end}, now_ns);
    remaining = {end, remaining.end()};
  }
  for (const auto& output : outputs_) {
    output->file.write(output->text);
    output->text.clear();
  }
}

// All of `answers` have the same type and Time.
void AnswerRecorder::record_second(std::span<const ActualAnswer> answers, int64_t now_ns) {
  const ActualAnswer& first = answers.front();
  Output& output = *outputs_[first.query];
  const std::optional<int64_t> due_ns = due_times_.find(first.slots[time_slot]);
  const int64_t response_ms = due_ns ? std::max<int64_t>(now_ns - *due_ns + ns_per_ms - 1, 0) / ns_per_ms : 0;
  output.statistics.add_rows(first.get_minute(), due_ns ? response_ms : OutputStatistics::untimed, answers.size());

  const bool stored = first.query > accident_query || store_ == Store::all || (store_ == Store::paced && due_ns);
  Digest digest;
  for (const ActualAnswer& answer : answers) {
    // A digest cannot represent a fractional value.
    if (stored || answer.fractions != std::array<float, 2>{}) {
      format(answer, response_ms, output.text);
    } else {
      digest.add(compute_fingerprint(answer.query, answer.slots));
    }
  }
  if (!stored) output.statistics.add_unstored(first.get_minute(), digest);
}

void AnswerRecorder::format(const ActualAnswer& answer, int64_t response_ms, std::string& text) const {
  std::array<char, 256> line;
  const auto write_integer = [](int64_t value, char* out) { return std::to_chars(out, out + 20, value).ptr; };
  char* end = write_integer(+answer.query, line.data());
  const int64_t time = answer.slots[time_slot];
  for (const Slot slot : format_.layout.get_columns(answer.query)) {
    const bool is_value = slot == first_value_slot || slot == second_value_slot;
    const float fraction = is_value ? answer.fractions[slot - first_value_slot] : 0;
    *end++ = ',';
    if (slot == emit_slot) {
      char* const point = write_integer(time + response_ms / 1000, end);
      end = write_integer(1000 + response_ms % 1000, point);  // zero-padded; the point replaces the leading 1
      *point = '.';
    } else if (std::isnan(fraction)) {
      end = std::copy_n("null", 4, end);
    } else if (fraction != 0) {
      end = write_double(static_cast<double>(answer.slots[slot]) + fraction, end);
    } else {
      end = write_integer(answer.slots[slot] + (slot == result_time_slot ? time : 0), end);
    }
  }
  *end++ = '\n';
  text.append(line.data(), end);
}

void AnswerRecorder::close() {
  for (const auto& output : outputs_) output->file.close();
}

OutputMetrics AnswerRecorder::get_metrics(Query query) const { return outputs_[query]->statistics.get_metrics(); }

}  // namespace braid::lr
