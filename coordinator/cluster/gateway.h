#pragma once

namespace braid {

// Implements `braid gateway`, which ssh or srun starts on each remote host. Joins the run, synchronizes the run's
// clock, and relays messages between the coordinator and the local `braid host`. Cleans up on exit.
void serve_as_gateway();

// How long ssh or srun may take to start a gateway.
constexpr int gateway_start_timeout_ms = 60'000;

}  // namespace braid
