#include "linearroad/validator/answer_reader.h"

#include <algorithm>
#include <exception>
#include <mutex>
#include <span>
#include <thread>

#include "proto/error.h"
#include "runtime/formats/input_file.h"
#include "runtime/formats/line_splitter.h"
#include "runtime/os/provenance.h"

namespace braid::lr::validator {
namespace {

// A block and its parsed answers stay in a core's cache.
constexpr size_t block_bytes = 96 << 10;
constexpr unsigned max_threads = 8;

// An 8-bit counter lets the compiler vectorise the loop.
uint64_t count_lines(std::string_view text) {
  constexpr size_t chunk_bytes = 240;
  uint64_t lines = 0;
  for (; text.size() >= chunk_bytes; text.remove_prefix(chunk_bytes)) {
    uint8_t chunk_lines = 0;
    for (size_t i = 0; i < chunk_bytes; ++i) chunk_lines += text[i] == '\n';
    lines += chunk_lines;
  }
  return lines + std::ranges::count(text, '\n');
}

struct Block {
  std::string buffer;
  std::string_view lines;
  std::string_view file;
  uint64_t first_line = 0;
  uint64_t sequence = 0;
};

// Distributes the files among the threads as blocks of complete lines.
class BlockDispatcher {
 public:
  explicit BlockDispatcher(std::span<const AnswerFile> files) : files_(files) {}

  // False at the end, and after a failure.
  bool next_block(Block& block) {
    const std::lock_guard lock(mutex_);
    block.sequence = block_count_++;
    if (files_.empty() || failure_) return false;
    try {
      fill_block(block);
    } catch (...) {
      failure_ = std::current_exception();
      failed_block_ = block.sequence;
    }
    return !failure_;
  }

  void record_failure(const Block& block) {
    const std::lock_guard lock(mutex_);
    if (failure_ && failed_block_ < block.sequence) return;
    failure_ = std::current_exception();
    failed_block_ = block.sequence;
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void fill_block(Block& block) {
    if (!file_) {
      splitter_.emplace(std::bind_front(&InputFile::read_block, &file_.emplace(files_.front().path)));
      line_ = 1;
    }
    block.file = files_.front().name;
    block.first_line = line_;
    std::string& text = block.buffer;
    read_lines(text);
    if (text.find('\0') != std::string::npos) {
      throw Error("{} is not text in ASCII or UTF-8; convert it, or name only the files that hold answers", block.file);
    }
    if (text.find('\n') + 1 > max_line_bytes) {
      throw Error("{}:{}: the line is too long to be an answer (over {} bytes)", block.file, line_, max_line_bytes);
    }
    line_ += count_lines(text);
    text.append(parser_padding, '\0');
    block.lines = {text.data(), text.size() - parser_padding};
  }

  // Leaves `text` empty at the end of a file.
  void read_lines(std::string& text) {
    const char terminator = splitter_->terminator();
    text.clear();
    if (pending_.empty()) {
      const std::optional<LineSplitter::Lines> lines = splitter_->next();
      if (!lines) {
        file_.reset();
        files_ = files_.subspan(1);
        return;
      }
      text = lines->straddling;
      pending_ = lines->rest;
    }
    const size_t end = pending_.find(terminator, std::min(block_bytes, pending_.size() - 1)) + 1;
    text += pending_.substr(0, end);
    pending_.remove_prefix(end);
    if (terminator != '\n') std::ranges::replace(text, terminator, '\n');
  }

  std::mutex mutex_;
  std::span<const AnswerFile> files_;
  std::optional<InputFile> file_;
  std::optional<LineSplitter> splitter_;
  std::string_view pending_;
  uint64_t line_ = 0;
  uint64_t block_count_ = 0;
  std::exception_ptr failure_;
  uint64_t failed_block_ = 0;
};

}  // namespace

void read_answers(const std::vector<AnswerFile>& files, const AnswerFormat& format,
                  const std::function<void(const AnswerBatch&)>& consume) {
  BlockDispatcher dispatcher(files);
  const auto work = [&] {
    Block block;
    AnswerBatch batch;
    try {
      while (dispatcher.next_block(block)) {
        batch.file = block.file;
        parse_answers(block.lines, block.first_line, format, batch);
        consume(batch);
      }
    } catch (...) {
      dispatcher.record_failure(block);
    }
  };
  std::vector<std::jthread> threads(std::min(get_allowed_cpu_count(), max_threads));
  for (std::jthread& thread : threads) thread = std::jthread(work);
  threads.clear();
  dispatcher.rethrow();
}

}  // namespace braid::lr::validator
