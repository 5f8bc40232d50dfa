#pragma once

#include <cstdio>
#include <exception>
#include <print>

#include "proto/error.h"

namespace braid {

// The top-level error handler of a command: runs `body`, prints any exception's message, and returns the exit status.
template <class Body>
int guarded_main(Body body) {
  try {
    return body();
  } catch (const std::exception& error) {
    std::println(stderr, "{}", error.what());
    return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
  }
}

}  // namespace braid
