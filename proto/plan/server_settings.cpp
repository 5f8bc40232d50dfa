#include "proto/plan/server_settings.h"

#include <algorithm>
#include <filesystem>
#include <format>
#include <map>

namespace braid {
namespace {

std::string normalize_address(const std::string& address) {
  if (is_socket_address(address)) return std::filesystem::path(address).lexically_normal();
  const auto [host, port] = parse_tcp_address(address);
  return std::format("{}:{}", host, port.substr(std::min(port.find_first_not_of('0'), port.size())));
}

}  // namespace

HostAndPort parse_tcp_address(const std::string& address) {
  const size_t colon = address.ends_with(']') ? std::string::npos : address.rfind(':');
  std::string host = address.substr(0, colon);
  for (char& letter : host) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return {host == "localhost" ? "127.0.0.1" : host, colon == std::string::npos ? "3306" : address.substr(colon + 1)};
}

std::optional<std::string> find_duplicate_server(const std::vector<std::string>& addresses) {
  std::map<std::string, std::string> address_by_normal_form;
  for (const std::string& address : addresses) {
    const auto [entry, is_new] = address_by_normal_form.try_emplace(normalize_address(address), address);
    if (is_new) continue;
    return std::format("the server {} is listed twice{}; list each server once", entry->second,
                       entry->second == address ? "" : ", also as " + address);
  }
  return std::nullopt;
}

}  // namespace braid
