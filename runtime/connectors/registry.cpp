#include "runtime/connectors/registry.h"

#include <algorithm>
#include <array>

#include "runtime/connectors/file/followed_file.h"
#include "runtime/connectors/file/open_rows.h"
#include "runtime/connectors/tcp/tcp_input.h"

namespace braid {
namespace {

struct LiveConnector {
  std::string_view prefix;
  LiveSource::Feed (*open)(const std::string& argument);
};

constexpr auto live_connectors = std::to_array<LiveConnector>({
    {tcp_prefix, listen_on},
    {follow_prefix, follow_file},
});

}  // namespace

LiveSource::Feed find_live_feed(const std::vector<std::string>& inputs) {
  for (const auto& [prefix, open] : live_connectors) {
    if (inputs.front().starts_with(prefix)) return open(inputs.front().substr(prefix.size()));
  }
  if (std::ranges::all_of(inputs, is_replayable_input)) return {};
  return [inputs](const LiveSource::Sink& sink) {
    sink.drain([&](const Schema& schema, const ReadOptions& options) { return open_rows(inputs, schema, options); });
  };
}

}  // namespace braid
