#include "linearroad/datagen/resources.h"

#include "proto/error.h"
#include "runtime/text/text_format.h"

namespace braid::lr {

namespace fs = std::filesystem;

uint64_t get_free_disk_bytes(const fs::path& path) {
  fs::path existing = fs::absolute(path);
  while (!fs::exists(existing)) existing = existing.parent_path();
  return fs::space(existing).available;
}

void require_disk_space(const fs::path& path, uint64_t bytes, std::string_view hint) {
  if (const uint64_t free_bytes = get_free_disk_bytes(path); bytes + bytes / 10 > free_bytes) {
    throw Error("{}: the output needs about {}, and the disk has {} free; {}", path.string(), format_byte_size(bytes),
                format_byte_size(free_bytes), hint);
  }
}

}  // namespace braid::lr
