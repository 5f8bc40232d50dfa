#pragma once

#include <zmq.hpp>

namespace braid {

// Retries the socket operation `call` while a signal, such as a debugger's, interrupts it.
template <class Call>
auto retry_on_eintr(Call call) {
  while (true) {
    try {
      return call();
    } catch (const zmq::error_t& error) {
      if (error.num() != EINTR) throw;
    }
  }
}

}  // namespace braid
