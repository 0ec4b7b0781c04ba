/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A launch's threads, as fibers. One block runs at a time, so __shared__ variables are static. */
#pragma once

#include <cstdint>

#include "tests/support/standin/emulation/vectors.hpp"
#include "tests/support/standin/module.h"

extern uint3 threadIdx, blockIdx, blockDim, gridDim;
constexpr int warpSize = 32;

namespace standin
{

extern void *dynamic_shared;
extern int lane;

void run (
    const char *name, void (*body) (const void *), const StandinShape *shape, const void *args);

struct Tally {
  int threads, votes;
};

/* Waits for every thread of the block that has not returned. */
Tally meet_block (bool vote);

struct Exchange {
  uint64_t value; /* that of lane @from */
  unsigned lanes; /* that took part */
  unsigned votes; /* those whose value was not zero */
};

/* Waits for every lane in @mask that has not returned. */
Exchange meet_warp (unsigned mask, uint64_t value, int from);

[[noreturn]] void fail (const char *what);

} // namespace standin
