#include "runtime/transport/link_sockets.h"

#include <format>
#include <msgpack.hpp>

#include "proto/error.h"
#include "runtime/dataflow/output_channel.h"
#include "runtime/transport/cluster_context.h"

namespace braid {
namespace {

constexpr int64_t connect_timeout_ms = 60'000;
// A peer's exit also breaks its links, and the coordinator should receive the root cause first.
constexpr int64_t failure_report_delay_ms = 3000;

// The frame keeps the block alive until ZeroMQ has written it.
zmq::message_t make_frame(const Bytes& block) {
  return {block.data.get(), block.size, [](void* /*data*/, void* owner) { delete static_cast<Bytes*>(owner); },
          new Bytes(block)};
}

auto tie_fields(auto& handle) { return std::tie(handle.segment, handle.segment_nonce, handle.offset, handle.size); }

zmq::message_t make_frame(const SharedBlocks::BlockHandle& handle) {
  msgpack::sbuffer buffer(64);
  msgpack::pack(buffer, tie_fields(handle));
  return {buffer.data(), buffer.size()};
}

SharedBlocks::BlockHandle parse_handle(const zmq::message_t& frame) {
  SharedBlocks::BlockHandle handle;
  auto fields = tie_fields(handle);
  const msgpack::unpack_limit limit(std::tuple_size_v<decltype(fields)>, 0, 0, 0, 0, 1);
  msgpack::unpack(frame.data<char>(), frame.size(), nullptr, nullptr, limit)->convert(fields);
  return handle;
}

Bytes adopt_frame(zmq::message_t frame) {
  const auto owner = std::make_shared<zmq::message_t>(std::move(frame));
  return {std::shared_ptr<std::byte[]>(owner, owner->data<std::byte>()), owner->size()};
}

}  // namespace

LinkSockets::LinkSockets(zmq::context_t& context, const Plan& plan, NodeId node, std::string socket_directory,
                         const ClusterContext* cluster_context)
    : context_(context),
      plan_(plan),
      node_(node),
      socket_directory_(std::move(socket_directory)),
      cluster_context_(cluster_context),
      inbox_(make_socket(context, zmq::socket_type::pull, max_message_bytes)) {
  for (const LinkPlan& link : plan_.links) {
    const NodeId peer = link.from == node_ ? link.to : link.from;
    if ((link.from != node_ && link.to != node_) || peers_.contains(peer)) continue;
    peers_.emplace(peer, make_socket(context_, zmq::socket_type::push, max_message_bytes));
    if (is_remote(peer)) remote_peers_.push_back(peer);
  }
  inbox_.bind(get_local_address(node));
  if (!remote_peers_.empty()) address_ = cluster_context_->authenticator.listen(inbox_);
}

std::string LinkSockets::get_local_address(NodeId node) const {
  return std::format("ipc://{}/{}", socket_directory_, node);
}

void LinkSockets::connect(const std::vector<std::string>& addresses) {
  for (auto& [peer, socket] : peers_) {
    if (is_remote(peer)) {
      connect_without_retry(socket, addresses.at(peer), cluster_context_->membership,
                            cluster_context_->membership.get_member(plan_.nodes[peer].host));
    } else {
      socket.connect(get_local_address(peer));
    }
  }
  const Deadline deadline(connect_timeout_ms);
  for (const NodeId peer : remote_peers_) {
    if (connected(peers_[peer], deadline.get_remaining_ms())) continue;
    throw Error("cannot reach {} on {} at {}; open some ports and name them in network.ports", plan_.nodes[peer].name,
                plan_.nodes[peer].host, addresses[peer]);
  }
}

void LinkSockets::record_failure(std::string description) {
  if (!failure_) failure_ = LinkFailure{std::move(description), Deadline(failure_report_delay_ms)};
}

void LinkSockets::check_connections() {
  for (const NodeId peer : remote_peers_) {
    if (connected(peers_[peer])) continue;
    record_failure(std::format("the link to {} on {} is cut", plan_.nodes[peer].name, plan_.nodes[peer].host));
  }
  if (failure_ && failure_->report_deadline.passed()) throw Error("{}", failure_->description);
}

// The header is followed by a frame with the block, or by an empty frame and a frame with the block's handle.
void LinkSockets::send(const Message& message) {
  const NodeId to = get_destination(plan_, message);
  // A send fails only on a broken connection, which `check_connections` reports.
  const auto send_frame = [&peer = peers_.at(to)](zmq::message_t frame, bool more) {
    const auto flags = zmq::send_flags::dontwait | (more ? zmq::send_flags::sndmore : zmq::send_flags::none);
    return retry_on_eintr([&] { return peer.send(frame, flags); }).has_value();
  };
  const bool has_block = message.kind == Message::Kind::forward ? message.rows > 0 : message.block.size > 0;
  if (!send_frame(zmq::message_t(encode_header(message)), has_block) || !has_block) return;
  const std::optional<SharedBlocks::BlockHandle> handle =
      is_remote(to) ? std::nullopt : shared_.export_block(message.block);
  if (handle) send_frame({}, true);
  send_frame(handle ? make_frame(*handle) : make_frame(message.block), false);
}

std::optional<Message> LinkSockets::try_receive() {
  for (zmq::message_t header; retry_on_eintr([&] { return inbox_.recv(header, zmq::recv_flags::dontwait); });) {
    std::optional<Bytes> block = header.more() ? receive_block() : Bytes{};
    if (!block) record_failure("cannot reach the shared memory of a peer; the nodes of a host need one IPC namespace");
    lost_rows_ |= !block;
    if (!lost_rows_) return decode_message(header.to_string_view(), *std::move(block));
  }
  return std::nullopt;
}

std::optional<Bytes> LinkSockets::receive_block() {
  zmq::message_t frame;
  retry_on_eintr([&] { return inbox_.recv(frame); });
  if (!frame.more()) return adopt_frame(std::move(frame));
  retry_on_eintr([&] { return inbox_.recv(frame); });
  return shared_.import_block(parse_handle(frame));
}

}  // namespace braid
