#pragma once

#include <string>

#include "proto/error.h"

namespace braid::test {

// The message of the Error that `action` throws.
template <class Action>
std::string get_error_message(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace braid::test
