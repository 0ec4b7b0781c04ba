/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread runs until it returns or has to wait, and each warp gets as far as it can before the
 * next starts. No GPU is that unfair, so a missing barrier gives wrong results here. */
#include "tests/support/standin/emulation/threads.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <cfenv>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>

uint3 threadIdx, blockIdx, blockDim, gridDim;

namespace standin
{

void *dynamic_shared;
int lane;

namespace
{

constexpr int MAX_THREADS = 1024;
constexpr size_t STACK_BYTES = size_t{ 256 } << 10;
constexpr int POISON = 0xff; /* the largest integer, and as a float NaN */

struct Fiber {
  void *resume[5]; /* for __builtin_longjmp */
  bool has_run;
  uint3 index;

  /* While it waits for its warp. */
  unsigned mask;
  int from;
  uint64_t value;
  Exchange result;
};

struct Warp {
  unsigned alive, waiting;
};

std::mutex lock; /* over all of this file's state, and the kernels' __shared__ variables */
Fiber fibers[MAX_THREADS], host;
Warp warps[MAX_THREADS / warpSize];
int current, alive;
int ready[MAX_THREADS], n_ready; /* a stack */
int at_barrier[MAX_THREADS];
Tally arriving, departing;

const char *kernel_name;
void (*kernel_body) (const void *);
const void *kernel_args;

void run_fiber ();

/* swapcontext() makes a system call each time, so contexts serve only to start a fiber. */
#define SWITCHES_STACKS __attribute__ ((noinline, no_sanitize_address))

SWITCHES_STACKS void
enter (Fiber *fiber)
{
  static ucontext_t start;

  if (fiber->has_run)
    __builtin_longjmp (fiber->resume, 1);

  void *stack = mmap (nullptr, STACK_BYTES, PROT_READ | PROT_WRITE,
      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (stack == MAP_FAILED || mprotect (stack, 1, PROT_NONE) != 0 || getcontext (&start) != 0)
    fail ("there is no memory for its stack");
  start.uc_stack.ss_sp = stack;
  /* Staggered, or the tops of all stacks would compete for the same cache lines. */
  start.uc_stack.ss_size = STACK_BYTES - (fiber - fibers) % 64 * 320;
  makecontext (&start, run_fiber, 0);
  setcontext (&start);
}

SWITCHES_STACKS void
switch_to (Fiber *from, Fiber *to)
{
  from->has_run = true;
  if (from != to && __builtin_setjmp (from->resume) == 0)
    enter (to);
}

void
yield (Fiber *self)
{
  if (alive == 0) {
    switch_to (self, &host);
    return;
  }
  if (n_ready == 0)
    fail ("deadlock: its threads wait at different barriers or shuffles");

  current = ready[--n_ready];
  lane = current % warpSize;
  threadIdx = fibers[current].index;
  switch_to (self, &fibers[current]);
}

void
open_barrier_if_full ()
{
  if (arriving.threads < alive)
    return;
  for (int i = arriving.threads; i-- > 0;)
    ready[n_ready++] = at_barrier[i];
  departing = arriving;
  arriving = {};
}

void
exchange_if_complete (int warp, unsigned mask)
{
  int first = warp * warpSize;
  Fiber *members = &fibers[first];
  unsigned lanes = mask & warps[warp].alive, votes = 0;

  if (lanes & ~warps[warp].waiting)
    return;
  for (int i = 0; i < warpSize; i++) {
    if ((lanes >> i & 1) && members[i].mask != mask)
      return;
    votes |= unsigned (members[i].value != 0) << i;
  }

  for (int i = warpSize; i-- > 0;) {
    int from = members[i].from;

    if (lanes >> i & 1) {
      members[i].result = { (lanes >> from & 1) ? members[from].value : UINT64_MAX, lanes,
        votes & lanes };
      ready[n_ready++] = first + i;
    }
  }
  warps[warp].waiting &= ~lanes;
}

/* Those that wait for a thread go on without it once it has returned. */
void
retire ()
{
  int warp = current / warpSize;

  alive--;
  warps[warp].alive &= ~(1U << lane);
  for (int i = 0; warps[warp].waiting && i < warpSize; i++) {
    if (warps[warp].waiting >> i & 1)
      exchange_if_complete (warp, fibers[warp * warpSize + i].mask);
  }
  open_barrier_if_full ();
}

SWITCHES_STACKS void
run_fiber ()
{
  for (;;) {
    kernel_body (kernel_args);
    retire ();
    yield (&fibers[current]);
  }
}

void
run_block ()
{
  int i = 0;

  alive = n_ready = int (blockDim.x * blockDim.y * blockDim.z);
  for (unsigned z = 0; z < blockDim.z; z++) {
    for (unsigned y = 0; y < blockDim.y; y++) {
      for (unsigned x = 0; x < blockDim.x; x++, i++) {
        fibers[i].index = { x, y, z };
        warps[i / warpSize].alive |= 1U << i % warpSize;
        ready[alive - 1 - i] = i;
      }
    }
  }
  yield (&host);
}

} // namespace

void
run (const char *name, void (*body) (const void *), const StandinShape *shape, const void *args)
{
  const std::lock_guard<std::mutex> guard (lock);

  /* A GPU has denormals, which loading a library built with -ffast-math turns off here. */
  std::fesetenv (FE_DFL_ENV);

  kernel_name = name;
  kernel_body = body;
  kernel_args = args;
  gridDim = { shape->grid[0], shape->grid[1], shape->grid[2] };
  blockDim = { shape->block[0], shape->block[1], shape->block[2] };
  if (posix_memalign (&dynamic_shared, alignof (uint4), shape->shared_bytes) != 0)
    fail ("there is no shared memory for it");

  for (blockIdx.z = 0; blockIdx.z < gridDim.z; blockIdx.z++) {
    for (blockIdx.y = 0; blockIdx.y < gridDim.y; blockIdx.y++) {
      for (blockIdx.x = 0; blockIdx.x < gridDim.x; blockIdx.x++) {
        memset (dynamic_shared, POISON, shape->shared_bytes);
        run_block ();
      }
    }
  }
  free (dynamic_shared);
}

Tally
meet_block (bool vote)
{
  at_barrier[arriving.threads++] = current;
  arriving.votes += vote;
  open_barrier_if_full ();
  yield (&fibers[current]);
  return departing;
}

Exchange
meet_warp (unsigned mask, uint64_t value, int from)
{
  Fiber *self = &fibers[current];

  if (!(mask >> lane & 1))
    fail ("a lane is missing from its own mask");
  self->mask = mask;
  self->value = value;
  self->from = from;
  warps[current / warpSize].waiting |= 1U << lane;
  exchange_if_complete (current / warpSize, mask);
  yield (self);
  return self->result;
}

void
fail (const char *what)
{
  fprintf (stderr, "stand-in driver: kernel %s, block (%u, %u, %u), thread (%u, %u, %u): %s\n",
      kernel_name, blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z, what);
  abort ();
}

} // namespace standin
