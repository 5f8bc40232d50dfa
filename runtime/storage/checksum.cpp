#include "runtime/storage/checksum.h"

#define XXH_STATIC_LINKING_ONLY  // for the fields of its state
#include <xxhash.h>

#include <format>
#if defined(__x86_64__)
#include <xxh_x86dispatch.h>  // picks the widest vectors at run time
#endif

namespace braid {

Checksum::Checksum() : state_(XXH3_createState()) {
  *state_ = {};
  XXH3_64bits_reset(state_);
}

Checksum::Checksum(const Checksum& other) : state_(XXH3_createState()) { XXH3_copyState(state_, other.state_); }

Checksum& Checksum::operator=(const Checksum& other) {
  if (this != &other) XXH3_copyState(state_, other.state_);
  return *this;
}

Checksum::~Checksum() { XXH3_freeState(state_); }

std::array<std::span<std::byte>, 5> Checksum::get_fields() {
  const auto view = [](auto& field) { return std::as_writable_bytes(std::span(&field, 1)); };
  return {view(state_->acc), view(state_->buffer), view(state_->bufferedSize), view(state_->nbStripesSoFar),
          view(state_->totalLen)};
}

void Checksum::add(std::string_view bytes) { XXH3_64bits_update(state_, bytes.data(), bytes.size()); }

uint64_t Checksum::value() const { return XXH3_64bits_digest(state_); }

std::string Checksum::hex() const { return std::format("{:016x}", value()); }

uint64_t compute_checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace braid
