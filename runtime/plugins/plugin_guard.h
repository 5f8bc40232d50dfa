#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "proto/catalog.h"
#include "proto/row_source.h"

// Whatever a plug-in's code throws, Braid sees an Error that names the plug-in and the function.
namespace braid {

// Call while handling an exception: throws an Error, or a UsageError for one, that begins with `context`. An error of
// Braid's own, which has only passed through the plug-in, is rethrown unchanged.
[[noreturn]] void rethrow_with_context(const std::string& context);

// Guards each function that `plugin` has added to `catalog`; `before` is a copy from before the plug-in was loaded.
void guard_functions(const std::string& plugin, const Catalog& before, Catalog& catalog);

// A schema is identified by its address and cannot be replaced by a guarded one, so its functions are called through
// these.
std::optional<BadRow> guarded_check(const Multiarray& rows);
std::unique_ptr<RowSource> guarded_generate(const Schema& schema, std::string_view arguments);

}  // namespace braid
