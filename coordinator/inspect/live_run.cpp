#include "coordinator/inspect/live_run.h"

#include <thread>

#include "coordinator/report/report.h"
#include "coordinator/report/run_directory.h"
#include "coordinator/run/console_socket.h"
#include "runtime/os/socket_directory.h"
#include "runtime/text/text_format.h"

namespace braid {

std::optional<LiveRun> LiveRun::connect(const std::filesystem::path& socket_directory) {
  const std::optional<FileDescriptor> console = connect_to_console(socket_directory);
  if (!console) return std::nullopt;
  LiveRun run(*console);
  run.send(control::Hello{});
  std::optional assignment = run.await<control::Assignment>();
  if (!assignment) return std::nullopt;
  run.assignment_ = std::move(*assignment);
  return run;
}

std::optional<LiveRun> LiveRun::connect_to_directory(const std::filesystem::path& directory) {
  const std::optional<ReportedRun> report = read_report(directory);
  return report ? connect(report->socket_directory) : std::nullopt;
}

LiveRun LiveRun::find(const std::string& directory) {
  if (!directory.empty()) {
    std::optional<LiveRun> run = connect_to_directory(directory);
    if (!run) throw Error("no run is active in {}, or it is another user's or on another host", directory);
    return std::move(*run);
  }
  std::vector<LiveRun> runs;
  std::string choices;
  for (const std::filesystem::path& sockets : SocketDirectory::all()) {
    if (std::optional<LiveRun> run = connect(sockets)) {
      choices += "\n  " + shell_quote({"--run", run->get_directory()});
      runs.push_back(std::move(*run));
    }
  }
  if (runs.empty()) throw Error("no run of yours is active on this host; name a run directory with --run DIR");
  if (runs.size() > 1) throw UsageError("{} runs are active; choose one:{}", runs.size(), choices);
  return std::move(runs.front());
}

std::optional<control::Overview> LiveRun::get_overview() {
  send(control::StatusRequest{});
  return await<control::Overview>();
}

void LiveRun::wait_for_event(int milliseconds) const {
  pollfd descriptor = channel_.get_pollfd();
  poll(&descriptor, 1, milliseconds);
}

bool LiveRun::wait_for_end(int milliseconds) {
  wait_for_event(milliseconds);
  return !channel_.receive() && channel_.is_closed();
}

bool LiveRun::reconnect() {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    const std::optional<ReportedRun> report = read_report(get_directory());
    if (!report || report->socket_directory.empty()) return false;
    if (std::optional<LiveRun> run = connect(report->socket_directory)) {
      *this = std::move(*run);
      return true;
    }
    if (!is_run_directory_locked(get_directory())) return false;
  }
}

}  // namespace braid
