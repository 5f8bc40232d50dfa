#include "coordinator/run/consoles.h"

#include <sys/socket.h>

#include "runtime/os/clock.h"

namespace braid {

Consoles::~Consoles() {
  constexpr int flush_timeout_ms = 250;
  for (auto& [id, console] : consoles_) console.channel.finish_sending(flush_timeout_ms);
}

void Consoles::add_pollfds(std::vector<pollfd>& pollfds) const {
  pollfds.push_back({listener_.get(), POLLIN});
  for (const auto& [id, console] : consoles_) pollfds.push_back(console.channel.get_pollfd());
}

void Consoles::serve() {
  for (int accepted = 0; (accepted = accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    consoles_.emplace(next_id_++, Console{ControlChannel(FileDescriptor(accepted, "accept a console"))});
  }
  for (auto entry = consoles_.begin(); entry != consoles_.end();) {
    auto& [id, console] = *entry;
    const bool connected = handle_console_messages(id, console);
    if (!connected && console.tap) name_server_.send(console.tap->node, control::Untap{id});
    entry = connected ? std::next(entry) : consoles_.erase(entry);
  }
  if (overview_due_ns_ && (registry_.has_all_statuses() || get_steady_time_ns() >= *overview_due_ns_)) send_overview();
}

// Returns false once the console has disconnected or sent an invalid message.
bool Consoles::handle_console_messages(uint32_t id, Console& console) {
  try {
    while (const std::optional message = console.channel.receive()) handle_command(id, console, *message);
    return !console.channel.is_closed();
  } catch (const Error& error) {
    console.channel.send(control::Failure{error.what()});
    return false;
  }
}

void Consoles::handle_command(uint32_t id, Console& console, const control::Message& message) {
  if (std::holds_alternative<control::Hello>(message)) {
    console.channel.send(assignment_);
  } else if (const auto* stop = std::get_if<control::Stop>(&message)) {
    (stop->drain ? drain_requested_ : stop_requested_) = true;
    registry_.request_statuses();
  } else if (std::holds_alternative<control::StatusRequest>(message)) {
    registry_.request_statuses();
    console.awaits_overview = true;
    if (!overview_due_ns_) overview_due_ns_ = get_steady_time_ns() + status_timeout_ms * ns_per_ms;
  } else if (const auto* tap = std::get_if<control::Tap>(&message)) {
    if (tap->node >= assignment_.plan.nodes.size()) throw Error("there is no node {} to tap", tap->node);
    console.tap = *tap;
    console.tap->id = id;
    name_server_.send(tap->node, *console.tap);
  }
}

void Consoles::on_node_message(NodeId node, const control::Message& message) {
  if (const auto* tapped = std::get_if<control::Tapped>(&message)) {
    if (const auto found = consoles_.find(tapped->id); found != consoles_.end()) found->second.channel.send(message);
  } else if (std::holds_alternative<control::Hello>(message)) {
    // A tap may be registered before its node starts, in order to capture the first row.
    for (const auto& [id, console] : consoles_) {
      if (console.tap && console.tap->node == node) name_server_.send(node, *console.tap);
    }
  }
}

void Consoles::send_overview() {
  const control::Message overview = registry_.get_overview();
  for (auto& [id, console] : consoles_) {
    if (std::exchange(console.awaits_overview, false)) console.channel.send(overview);
  }
  overview_due_ns_.reset();
}

}  // namespace braid
