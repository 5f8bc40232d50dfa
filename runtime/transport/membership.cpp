#include "runtime/transport/membership.h"

#include <algorithm>
#include <fstream>

#include "proto/error.h"
#include "proto/wire/json_codec.h"
#include "runtime/os/output_file.h"
#include "runtime/transport/membership_json.h"

namespace braid {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Membership, network, members, self, address, secret_key, run_directory)

const Member& Membership::get_member(const std::string& host) const {
  return members.at(std::ranges::find(members, host, &Member::name) - members.begin());
}

void Membership::save(const std::filesystem::path& socket_directory) const {
  OutputFile(socket_directory / "membership").write(encode_msgpack(*this));
}

Membership Membership::load(const std::filesystem::path& socket_directory) {
  std::ifstream file(socket_directory / "membership");
  if (!file)
    throw UsageError("cannot read a run's membership file in {}; start this node on its own host",
                     socket_directory.string());
  return decode_msgpack(file).get<Membership>();
}

}  // namespace braid
