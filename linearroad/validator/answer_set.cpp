#include "linearroad/validator/answer_set.h"

#include <algorithm>

#include "runtime/connectors/file/open_rows.h"
#include "runtime/formats/input_file.h"
#include "runtime/os/output_file.h"

namespace braid::lr::validator {
namespace {

namespace fs = std::filesystem;

bool is_non_answer_file(const fs::path& path) {
  constexpr std::array<std::string_view, 5> other_extensions{".json", ".html", ".md", ".png", ".crc"};
  const std::string name = path.filename();
  return name.starts_with('.') || name.starts_with('_') || name == "minutes.csv" ||
         std::ranges::count(other_extensions, path.extension().string()) > 0;
}

// True if `file` is the file of `output`, which the user may have compressed.
bool is_output_file(const RunRecord::Output& output, const fs::path& file) {
  return (fs::exists(output.file) ? file.filename() : file.stem()) == output.file.filename();
}

std::set<fs::path> list_directory(const fs::path& directory) { return {fs::directory_iterator(directory), {}}; }

}  // namespace

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  return fs::equivalent(one, other, ignored);
}

AnswerSet::AnswerSet(const std::vector<std::string>& paths, std::vector<std::string> excluded_paths)
    : excluded_paths_(std::move(excluded_paths)) {
  for (const std::string& path : paths) {
    if (path != "-" && !fs::exists(path)) throw UsageError("{}: no such answer file or directory", path);
    if (!fs::is_directory(path)) {
      is_replayable_input(path) ? add_named_file(path) : add_pipe(path);
    } else if (!RunRecord::find(fs::canonical(path).parent_path()) || RunRecord::find(path)) {
      add_directory(path);  // but not a run's log directory, which `out/*` matches
    }
  }
  if (files_.empty() && !run_) throw UsageError("{} holds no answer files", paths.front());
}

void AnswerSet::add_pipe(const std::string& path) {
  InputFile pipe(path);
  files_.push_back({scratch_files_.emplace_back().get_path(), pipe.name()});
  OutputFile copy(files_.back().path);
  for (std::string_view bytes = pipe.peek(); !bytes.empty(); bytes = pipe.peek()) {
    copy.write(bytes);
    pipe.consume(bytes.size());
  }
  copy.close();
}

void AnswerSet::add_directory(const fs::path& directory) {
  if (!seen_.insert(fs::canonical(directory)).second) return;
  const std::optional<RunRecord> run = RunRecord::find(directory);
  if (run) add_run(*run);
  for (const fs::path& entry : list_directory(directory)) {
    if (run) {
      if (std::ranges::any_of(run->outputs, [&](const auto& output) { return is_output_file(output, entry); }))
        add_file(entry);
      continue;
    }
    const bool is_input =
        std::ranges::any_of(excluded_paths_, [&](const auto& other) { return is_same_file(entry, other); });
    if (is_input || is_non_answer_file(entry)) continue;
    if (fs::is_directory(entry)) add_directory(entry);
    if (fs::is_regular_file(entry)) add_file(entry);
  }
}

void AnswerSet::add_named_file(const fs::path& file) {
  if (std::optional<RunRecord> run = RunRecord::find(fs::absolute(file).parent_path())) {
    std::erase_if(run->outputs, [&](const RunRecord::Output& output) { return !is_output_file(output, file); });
    if (!run->outputs.empty()) add_run(*run);
    if (run->outputs.empty() && is_non_answer_file(file)) return;
  }
  add_file(file);
}

void AnswerSet::add_file(const fs::path& file) {
  if (seen_.insert(fs::canonical(file)).second) files_.push_back({file, file});
}

void AnswerSet::add_run(RunRecord run) {
  if (!run_) {
    run_ = std::move(run);
    return;
  }
  if (!is_same_file(run_->directory, run.directory)) {
    throw UsageError("{} and {} are two runs; validate one at a time", run_->directory.string(),
                     run.directory.string());
  }
  for (const RunRecord::Output& output : run.outputs) {
    const auto same = [&](const RunRecord::Output& known) { return known.file.filename() == output.file.filename(); };
    if (std::ranges::none_of(run_->outputs, same)) run_->outputs.push_back(output);
  }
}

}  // namespace braid::lr::validator
