#include "tests/support/sandbox.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <format>
#include <fstream>
#include <thread>

#include "proto/error.h"

namespace braid::test {

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string get_deploy_path(const std::string& topology) { return BRAID_SOURCE_DIR "/deploy/" + topology; }

Arguments get_parameters(const Case& files) {
  return {"input=" + files.input, "history=" + files.history, "segment_history=" + files.segment_history};
}

bool wait_until(const std::function<bool()>& condition, int timeout_ms) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(timeout_ms);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

Command::Command(const Arguments& arguments, const std::filesystem::path& output_stem) : stem_(output_stem) {
  std::array<int, 2> pipe_fds{};
  if (pipe2(pipe_fds.data(), O_CLOEXEC) != 0) throw Error("cannot create a pipe: {}", errno_text());
  input_ = pipe_fds[1];
  const auto create = [](const std::string& path) { return open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600); };
  const ChildProcess::Options streams{
      .input = pipe_fds[0], .output = create(stem_ + ".out"), .error = create(stem_ + ".err")};
  process_ = std::make_unique<ChildProcess>(arguments, streams);
  for (const int stream : {streams.input, streams.output, streams.error}) close(stream);
}

void Command::feed(std::string_view bytes) const {
  // A command may exit without reading. Children start with no signal blocked, so they are not affected.
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
  for (ssize_t written = 0; !bytes.empty() && (written = write(input_, bytes.data(), bytes.size())) > 0;) {
    bytes.remove_prefix(written);
  }
}

void Command::close_input() {
  if (input_ >= 0) close(input_);
  input_ = -1;
}

ProcessResult Command::finish(int timeout_ms) {
  const std::optional<ExitStatus> status = process_->wait_for(timeout_ms);
  if (!status) throw Error("the command is still running after {} ms; stderr: {}", timeout_ms, err());
  return {status->signal != 0 ? 128 + status->signal : status->code, out(), err()};
}

std::unique_ptr<Command> Sandbox::start(const Arguments& arguments) {
  const std::string directory = path();
  const Arguments environment{"env", "--chdir=" + directory, "TMPDIR=" + directory,
                              "XDG_CACHE_HOME=" + directory + "/cache",
                              std::format("PATH={}:{}", BRAID_BIN_DIR, std::getenv("PATH"))};
  return std::make_unique<Command>(environment + arguments, *this / std::format("command-{}", ++command_count_));
}

ProcessResult Sandbox::run(const Arguments& arguments, std::string_view input) {
  const std::unique_ptr<Command> command = start(arguments);
  command->feed(input);
  command->close_input();
  return command->finish();
}

std::string Sandbox::render_page(std::string_view page) {
  Arguments browser{"chromium",
                    "--headless",
                    "--disable-gpu",
                    "--disable-quic",
                    "--no-first-run",
                    "--disable-sync",
                    "--disable-background-networking",
                    "--disable-component-update",
                    "--user-data-dir=browser",
                    "--dump-dom"};
  if (geteuid() == 0) browser.emplace_back("--no-sandbox");
  const std::string text = run(browser + Arguments{"file://" + (path() / page).string()}).out;
  if (!wait_until([&] { return processes().empty(); })) throw Error("the browser did not exit");
  return text.substr(0, text.find("<script"));
}

std::vector<pid_t> Sandbox::processes() const {
  const std::string marker_variable = std::format("XDG_CACHE_HOME={}/cache", path().string());
  std::vector<pid_t> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const pid_t pid = std::atoi(entry.path().filename().c_str());
    std::ifstream environment(entry.path() / "environ");
    for (std::string variable; pid > 0 && std::getline(environment, variable, '\0');) {
      if (variable == marker_variable) found.push_back(pid);
    }
  }
  return found;
}

}  // namespace braid::test
