#include "coordinator/host/host.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <map>

#include "runtime/os/signals.h"
#include "runtime/os/socket_directory.h"
#include "runtime/plugins/plugin_loader.h"

namespace braid {
namespace {

constexpr int reap_timeout_ms = 1500;

// The node processes of one host. The destructor kills them.
class NodeProcesses {
 public:
  explicit NodeProcesses(ControlChannel& coordinator) : coordinator_(coordinator) {}
  NodeProcesses(const NodeProcesses&) = delete;
  NodeProcesses& operator=(const NodeProcesses&) = delete;
  ~NodeProcesses() {
    for (const auto& [node, child] : children_) child.signal(SIGKILL);
    for (const auto& [node, pidfd] : adopted_) syscall(SYS_pidfd_send_signal, pidfd.get(), SIGKILL, nullptr, 0);
  }

  void handle_command(const control::Message& message) {
    if (const auto* command = std::get_if<control::Launch>(&message)) launch(*command);
    if (const auto* command = std::get_if<control::Adopt>(&message)) adopt(*command);
    // A node that the user started may exit slowly: valgrind, for example, reports at exit.
    if (std::holds_alternative<control::Exit>(message)) adopted_.clear();
  }

  void add_pollfds(std::vector<pollfd>& pollfds) const {
    for (const auto& [node, child] : children_) pollfds.push_back({child.exit_descriptor(), POLLIN});
    for (const auto& [node, pidfd] : adopted_) pollfds.push_back({pidfd.get(), POLLIN});
  }

  void report_exits() {
    for (auto child = children_.begin(); child != children_.end();) {
      const std::optional<ExitStatus> status = child->second.wait_for(0);
      if (status) coordinator_.send(control::NodeExited{child->first, status->ok(), status->describe()});
      child = status ? children_.erase(child) : std::next(child);
    }
    std::erase_if(adopted_, [this](const auto& adopted) {
      pollfd end{adopted.second.get(), POLLIN};
      const bool ended = poll(&end, 1, 0) == 1;
      if (ended) coordinator_.send(control::NodeExited{adopted.first, false, "ended"});
      return ended;
    });
  }

 private:
  void launch(const control::Launch& command) try {
    const int input = command.input >= 0 ? command.input : null_input_.get();
    children_.try_emplace(command.node, command.command,
                          ChildProcess::Options{.input = input, .output = command.output, .log = command.log});
  } catch (const Error& error) {
    coordinator_.send(control::Failure{error.what()});
  }

  void adopt(const control::Adopt& command) try {
    adopted_.emplace(command.node, FileDescriptor(syscall(SYS_pidfd_open, command.pid, 0), "watch the held node"));
  } catch (const Error& error) {
    coordinator_.send(control::Failure{error.what()});
  }

  ControlChannel& coordinator_;
  FileDescriptor null_input_{open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null"};
  std::map<NodeId, ChildProcess> children_;
  std::map<NodeId, FileDescriptor> adopted_;
};

void run_nodes() {
  const Signals termination{SIGTERM};
  ControlChannel coordinator({STDIN_FILENO, "read standard input"}, {STDOUT_FILENO, "write standard output"});
  NodeProcesses nodes(coordinator);
  while (!coordinator.is_closed() && !termination.take()) {
    std::vector<pollfd> pollfds{coordinator.get_pollfd(), {termination.descriptor(), POLLIN}};
    nodes.add_pollfds(pollfds);
    poll(pollfds.data(), pollfds.size(), -1);
    while (const std::optional message = coordinator.receive()) nodes.handle_command(*message);
    nodes.report_exits();
  }
}

// The nodes' children, such as MySQL servers, are killed when their parents exit, and are reparented to this process.
void reap_orphans() {
  const Signals child_exits{SIGCHLD};
  pollfd child_exit{child_exits.descriptor(), POLLIN};
  for (pid_t reaped = 0; (reaped = waitpid(-1, nullptr, WNOHANG)) >= 0; child_exits.take()) {
    if (reaped == 0 && poll(&child_exit, 1, reap_timeout_ms) == 0) return;
  }
}

}  // namespace

void serve_as_host(const std::filesystem::path& socket_directory) {
  if (!SocketDirectory::is_socket_directory(socket_directory)) throw UsageError("braid host is for braid run to start");
  // In a session of their own, nodes do not get the terminal's Ctrl-C, and the reader may still read from it.
  setsid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  block_signals({SIGPIPE});
  run_nodes();
  reap_orphans();
  std::error_code ignored;
  std::filesystem::remove_all(socket_directory, ignored);
}

LocalHost::LocalHost(const std::filesystem::path& socket_directory)
    : user_input_(dup(STDIN_FILENO), "pass on standard input"),
      user_output_(dup(STDOUT_FILENO), "pass on standard output") {
  std::array<int, 2> ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  channel_.emplace(FileDescriptor(ends[0], "start a host"));
  const FileDescriptor child_end(ends[1], "start a host");
  process_.emplace(std::vector<std::string>{get_executable_directory() / "braid", "host", socket_directory},
                   ChildProcess::Options{
                       .input = child_end.get(), .output = child_end.get(), .own_group = false, .orphan_signal = 0});
}

void LocalHost::shut_down() {
  channel_.reset();
  process_->wait_for(2 * reap_timeout_ms);
  process_->signal(SIGKILL);
}

}  // namespace braid
