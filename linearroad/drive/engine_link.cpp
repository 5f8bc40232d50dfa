#include "linearroad/drive/engine_link.h"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <print>
#include <thread>

#include "linearroad/datagen/interruption.h"

namespace braid::lr {
namespace {

constexpr int poll_interval_ms = 20;

FileDescriptor duplicate_stream(int stream) { return {fcntl(stream, F_DUPFD_CLOEXEC, 0), "use a standard stream"}; }

FileDescriptor open_file(const std::string& path, int flags) {
  return {open(path.c_str(), flags | O_CLOEXEC, 0666), "open " + path};
}

std::optional<Listener> listen_if_address(const std::string& text) {
  const std::optional<Address> address = Address::parse(text);
  return address ? std::optional(Listener(*address)) : std::nullopt;
}

}  // namespace

EngineLink::EngineLink(const DriveOptions& options, Environment environment, AnswerRecorder* recorder,
                       std::function<void()> observe)
    : options_(options.engine),
      timing_(options.timing),
      log_(options.out / "engine.log"),
      observe_(std::move(observe)),
      input_port_(listen_if_address(options_.to)) {
  const bool starts_engine = !options_.command.empty();
  const auto publish_port = [&](const Listener& listener, const char* variable, const char* purpose) {
    environment[variable] = std::to_string(listener.get_port());
    if (!starts_engine) std::println(stderr, "{} on port {}", purpose, listener.get_port());
  };

  std::optional<FileDescriptor> engine_input;
  if (input_port_) {
    publish_port(*input_port_, "LR_INPUT_PORT", "serving the input");
  } else if (starts_engine) {
    Pipe pipe = Pipe::open();
    fcntl(pipe.write_end.get(), F_SETFL, O_NONBLOCK);
    input_ = std::move(pipe.write_end);
    engine_input = std::move(pipe.read_end);
  } else {
    enlarge_pipe(input_.emplace(duplicate_stream(STDOUT_FILENO)));
    // The reader sees the end of the input only when no copy of the descriptor is left.
    dup2(open_file("/dev/null", O_WRONLY).get(), STDOUT_FILENO);
  }
  if (recorder == nullptr) return;

  std::optional<Listener> answer_port = listen_if_address(options_.answers);
  std::optional<FileDescriptor> answers;
  std::optional<FileDescriptor> engine_output;
  has_answer_port_ = answer_port.has_value();
  if (answer_port) {
    publish_port(*answer_port, "LR_ANSWER_PORT", "accepting answers");
  } else if (!options_.answers.empty() && options_.answers != "-") {
    answers = open_file(options_.answers, O_RDONLY | O_NONBLOCK);
  } else if (starts_engine) {
    Pipe pipe = Pipe::open();
    answers = std::move(pipe.read_end);
    engine_output = std::move(pipe.write_end);
  } else {
    answers = duplicate_stream(STDIN_FILENO);
  }
  collector_.emplace(std::move(answers), std::move(answer_port), *recorder);
  if (!starts_engine) return;

  const FileDescriptor null_device = open_file("/dev/null", O_RDONLY);
  const FileDescriptor log = open_file(log_, O_WRONLY | O_CREAT | O_APPEND);
  engine_.emplace(options_.command, environment,
                  ChildProcess::Options{.input = engine_input ? engine_input->get() : null_device.get(),
                                        .output = engine_output ? engine_output->get() : log.get(),
                                        .error = log.get()});
}

void EngineLink::run(RowSource& source, const Multiplication& multiplication, DueTimes& due_times,
                     SendStatistics& sent) {
  wait_for_connection();
  std::optional<int64_t> settling_since_ns;
  const auto is_settled = [&] {
    if (!settling_since_ns) settling_since_ns = get_steady_time_ns();
    if (!collector_ || is_idle_for(options_.settle_seconds, *settling_since_ns)) return true;
    if (get_steady_time_ns() - *settling_since_ns < options_.timeout_seconds * ns_per_second) return false;
    throw Error("the engine is still answering {:g} s after the fast-forward; if it needs longer, raise --timeout",
                options_.timeout_seconds);
  };
  try {
    const auto timeout_ns = static_cast<int64_t>(options_.timeout_seconds * ns_per_second);
    Sender(std::move(input_).value(), due_times, sent, {[this] { run_periodic_checks(); }, is_settled}, timeout_ns)
        .send(source, multiplication, timing_);
  } catch (const InputClosed& closed) {
    if (!engine_) throw;
    throw_engine_error(closed.what());
  }
  if (collector_) wait_for_last_answer();
}

void EngineLink::wait_for_connection() {
  for (const int64_t since_ns = get_steady_time_ns(); !input_ && input_port_;) {
    run_periodic_checks();
    if (wait_for_events(input_port_->get_descriptor(), POLLIN, poll_interval_ms)) {
      input_ = input_port_->accept();
    } else if (engine_ && (engine_->has_exited() || is_idle_for(options_.timeout_seconds, since_ns))) {
      throw_engine_error("the engine did not connect to LR_INPUT_PORT");
    }
  }
  input_port_.reset();
}

// If the engine keeps running after its input ends, waits only while an answer could still meet its deadline.
void EngineLink::wait_for_last_answer() {
  const double max_deadline = static_cast<double>(std::ranges::max(validator::deadlines_ms)) / 1000;
  const double max_idle_seconds = std::min(options_.timeout_seconds, max_deadline + 1);
  for (const int64_t since_ns = get_steady_time_ns(); !is_idle_for(max_idle_seconds, since_ns);) {
    run_periodic_checks();
    const bool may_connect_again = has_answer_port_ && !is_idle_for(options_.settle_seconds, since_ns);
    if (engine_ && engine_->has_exited() && collector_->has_ended()) break;
    if ((engine_ ? engine_->has_exited() && has_answer_port_ : collector_->has_ended()) && !may_connect_again) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(poll_interval_ms));
  }
  collector_->stop();
  if (engine_ && engine_->has_exited() && !engine_->terminate().ok()) throw_engine_error("the engine failed");
}

void EngineLink::run_periodic_checks() {
  throw_if_interrupted();
  if (collector_) collector_->throw_if_failed();
  observe_();
}

bool EngineLink::is_idle_for(double seconds, int64_t since_ns) const {
  const int64_t last_read_ns = collector_ ? collector_->get_last_read_ns() : 0;
  return static_cast<double>(get_steady_time_ns() - std::max(since_ns, last_read_ns)) >= seconds * ns_per_second;
}

void EngineLink::throw_engine_error(std::string_view what) {
  // A process closes its streams shortly before it exits.
  engine_->has_exited(500);
  throw Error("{}: the process {}; its log is {}", what, engine_->terminate().describe(), log_.string());
}

}  // namespace braid::lr
