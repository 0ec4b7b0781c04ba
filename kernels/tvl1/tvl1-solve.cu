/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Several iterations in one launch.
 *
 * One iteration at a time is bound by memory. Here a block loads a tile into registers, iterates on
 * it, and stores the part that its cut edges have not spoiled. A thread has a patch of two columns
 * and ROWS rows. Its neighbours to the sides are lanes of its warp; those above and below are
 * reached through shared memory. */
#include "kernels/tvl1/tvl1-precision.cuh"

#define LANES 32

/* About the time that a tile takes to load, for each row of a patch. */
#define ROW_NS 450

/* Where a patch lies along one axis. */
struct Span {
  int first; /* in the picture */
  int last; /* from here on, relative to first: the picture's last pixel */
  int begin, end; /* the pixels that this tile stores */
  bool at_border; /* whether the tile has the picture's last pixel */

  __device__ __forceinline__ Span (int tile, int tile_size, int offset, int halo, int size)
  {
    const int origin = tile * (tile_size - 2 * halo);

    first = origin + offset;
    last = size - 1 - first;
    at_border = origin + tile_size >= size;
    begin = (tile > 0 ? halo : 0) - offset;
    end = at_border ? last + 1 : tile_size - halo - offset;
  }

  __device__ __forceinline__ bool stores (int i) const
  {
    return i >= begin && i < end;
  }
};

/* A thread's place in a tile. */
template <int ROWS> struct Place {
  const Span x, y;
  const int pitch;

  __device__ __forceinline__ Place (const Tvl1SolveArgs &a, int column, int row)
      : x (column, TVL1_TILE_WIDTH, 2 * threadIdx.x, tvl1_halo (a.iterations), a.in.width),
        y (row, ROWS * blockDim.y, ROWS * threadIdx.y, a.iterations, a.in.height),
        pitch (a.in.pitch)
  {
  }

  /* Pixels beyond the picture repeat others. Nothing inside it depends on them. */
  __device__ __forceinline__ int index (int row) const
  {
    return (y.first + min (row, y.last)) * pitch + ((x.first + min (0, x.last)) & ~1);
  }
};

template <typename P, int ROWS> struct Patch : Place<ROWS> {
  using Place<ROWS>::x;
  using Place<ROWS>::y;
  typedef typename P::Pair Pair;

  const Tvl1SolveArgs &args;

  /* This thread's slots. The tile's first and last warps find a spare row beyond theirs. */
  Two<Pair> *const shared_flow, *const shared_dual;

  Two<Pair> flow[ROWS], px[ROWS], py[ROWS];
  typename P::Line lines[ROWS][2];

  /* What the flows are relative to, and how much greater that is in the next patches. */
  Tvl1Vec base;
  Pair base_right, base_below;

  float change;

  __device__ __forceinline__ Patch (const Tvl1SolveArgs &a, const Place<ROWS> &p, Two<Pair> *shared)
      : Place<ROWS> (p), args (a), shared_flow (shared + threadIdx.y * LANES + threadIdx.x),
        shared_dual (shared_flow + (blockDim.y + 1) * LANES), change (0)
  {
  }

  CUV_DEVICE Pair both (float value)
  {
    return P::pack (tvl1_vec (value, value));
  }

  CUV_DEVICE Pair zero ()
  {
    return both (0);
  }

  __device__ __forceinline__ Pair from_pixels (Tvl1Vec v) const
  {
    if (P::relative)
      v = tvl1_vec (v.x * P::units - base.x * P::units, v.y * P::units - base.y * P::units);
    return P::pack (v);
  }

  __device__ __forceinline__ Tvl1Vec to_pixels (Pair p) const
  {
    const Tvl1Vec v = P::unpack (p);

    return P::relative ? tvl1_vec (v.x / P::units + base.x, v.y / P::units + base.y) : v;
  }

  __device__ __forceinline__ void load ()
  {
    Two<Tvl1Vec> in[ROWS];
    Two<Tvl1Sample> errors[ROWS];

#pragma unroll
    for (int r = 0; r < ROWS; r++) {
      const int i = this->index (r);

      in[r] = load_two<Tvl1Vec> (args.in.data + i);
      errors[r] = P::load_linear (args.linear, i);
      px[r] = py[r] = { { zero (), zero () } };
      if (args.dual_in.x)
        P::load_dual (args.dual_in, i, px[r], py[r]);
    }

    base = in[0].at[0];
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
#pragma unroll
      for (int c = 0; c < 2; c++) {
        const Tvl1Vec gradient = errors[r].at[c].gradient;
        float residual = errors[r].at[c].value;

        if (P::relative)
          residual = residual + gradient.x * (base.x * P::units) + gradient.y * (base.y * P::units);
        flow[r].at[c] = from_pixels (in[r].at[c]);
        lines[r][c] = P::pack (tvl1_line (gradient, residual, args.lambda_theta * P::units));
      }
      if (threadIdx.x == LANES - 1)
        px[r].at[1] = zero ();
    }

    if (threadIdx.y == 0) {
      store_two (shared_dual, Two<Pair>{ { zero (), zero () } });
      store_two (shared_flow + blockDim.y * LANES, Two<Pair>{ { zero (), zero () } });
    }
    if (P::relative)
      exchange_bases ();
  }

  /* A base is as large as two pairs of halves, so it can travel in the flow's slot. */
  __device__ __forceinline__ void exchange_bases ()
  {
    *reinterpret_cast<Tvl1Vec *> (shared_flow) = base;
    __syncthreads ();
    base_below = threadIdx.y + 1 < blockDim.y
        ? from_pixels (*reinterpret_cast<Tvl1Vec *> (shared_flow + LANES))
        : zero ();
    base_right = from_pixels (Single::from_lane (base, threadIdx.x + 1));
  }

  __device__ __forceinline__ void store ()
  {
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
      const int i = (y.first + r) * args.in.pitch + x.first;
      const bool stores = x.stores (0) && y.stores (r);
      const Two<Tvl1Vec> out = { { to_pixels (flow[r].at[0]), to_pixels (flow[r].at[1]) } };

      if (stores)
        store_two (args.out.data + i, out);
      if (stores && args.keep_dual)
        P::store_dual (args.dual_out, i, px[r], py[r]);
    }
  }

  /* The lanes form a ring. The last column's px stays zero, as the first column needs it, unless it
   * lies beyond the picture and has met a NaN there. */
  template <bool BORDER, bool MEASURE>
  __device__ __forceinline__ void update_flow (int r, Two<Pair> above)
  {
    const Pair beside = P::from_lane (px[r].at[1], threadIdx.x + LANES - 1);
    const Pair left[2] = { BORDER && threadIdx.x == 0 ? zero () : beside, px[r].at[0] };

#pragma unroll
    for (int c = 0; c < 2; c++) {
      const Pair old = flow[r].at[c];
      const Pair divergence =
          P::add (P::sub (px[r].at[c], left[c]), P::sub (py[r].at[c], above.at[c]));

      flow[r].at[c] = P::add (P::threshold (lines[r][c], old), divergence);
      if (MEASURE && x.stores (c) && y.stores (r)) {
        const Tvl1Vec step = P::unpack (P::sub (flow[r].at[c], old));

        change += step.x * step.x + step.y * step.y;
      }
    }
  }

  template <bool BORDER> __device__ __forceinline__ void update_dual (int r, Two<Pair> below)
  {
    const Pair tau = both (args.tau), tau_over_theta = both (args.tau_over_theta / P::units);
    const Pair tau_x[2] = { tau, both (threadIdx.x == LANES - 1 ? 0 : args.tau) };
    const Pair beside = P::from_lane (flow[r].at[0], threadIdx.x + 1);
    const Pair right[2] = { flow[r].at[1], P::relative ? P::add (beside, base_right) : beside };

#pragma unroll
    for (int c = 0; c < 2; c++) {
      const Pair dx = BORDER && c >= x.last ? zero () : P::sub (right[c], flow[r].at[c]);
      const Pair dy = BORDER && r >= y.last ? zero () : P::sub (below.at[c], flow[r].at[c]);
      const Pair damping = P::damping (dx, dy, tau_over_theta);

      px[r].at[c] = P::ascend (px[r].at[c], dx, tau_x[c], damping);
      py[r].at[c] = P::ascend (py[r].at[c], dy, tau, damping);
    }
  }

  /* The row that needs another warp comes last in each half, to give that warp time. */
  template <bool BORDER, bool MEASURE> __device__ __forceinline__ void iterate ()
  {
    store_two (shared_dual + LANES, py[ROWS - 1]);
#pragma unroll
    for (int r = 1; r < ROWS; r++)
      update_flow<BORDER, MEASURE> (r, py[r - 1]);
    __syncthreads ();
    update_flow<BORDER, MEASURE> (0, load_two<Pair> (shared_dual));

    store_two (shared_flow, flow[0]);
#pragma unroll
    for (int r = 0; r < ROWS - 1; r++)
      update_dual<BORDER> (r, flow[r + 1]);
    __syncthreads ();

    Two<Pair> below = load_two<Pair> (shared_flow + LANES);
    if (P::relative)
      below = { { P::add (below.at[0], base_below), P::add (below.at[1], base_below) } };
    update_dual<BORDER> (ROWS - 1, below);
  }

  __device__ __forceinline__ void report_change ()
  {
    for (int distance = LANES / 2; distance > 0; distance /= 2)
      change += __shfl_xor_sync (CUV_FULL_WARP, change, distance);
    if (threadIdx.x == 0)
      atomicAdd (args.change, tvl1_change_units (change / (P::units * P::units)));
  }

  __device__ __forceinline__ void solve ()
  {
    int unmeasured = args.iterations - (args.change ? 1 : 0);

    if (x.at_border || y.at_border) {
#pragma unroll 1
      for (; unmeasured > 0; unmeasured--)
        iterate<true, false> ();
    } else {
#pragma unroll 1
      for (; unmeasured > 0; unmeasured--)
        iterate<false, false> ();
    }
    if (args.change) {
      iterate<true, true> ();
      report_change ();
    }
    store ();
  }
};

/* Blocks that start together would all load, and then all compute. So where there are several
 * rounds of tiles, half of the first round starts late. */
CUV_DEVICE void
stagger (int tile, int resident, unsigned ns)
{
#if __CUDA_ARCH__ >= 800
  if (tile >= resident / 2 && tile < resident && resident < (int) (gridDim.x * gridDim.y))
    __nanosleep (ns);
#endif
}

template <int ROWS>
CUV_DEVICE Place<ROWS>
place_in (const Tvl1SolveArgs &args, int column, int row)
{
  return Place<ROWS> (args, column, args.upwards ? gridDim.y - 1 - row : row);
}

/* Asks the L2 cache for a tile. Four lanes cover the rows of their eight columns between them. */
template <int ROWS>
CUV_DEVICE void
prefetch (const Tvl1SolveArgs &args, unsigned tile)
{
#if __CUDA_ARCH__ >= 800
  if (tile >= gridDim.x * gridDim.y)
    return;

  const Place<ROWS> place = place_in<ROWS> (args, tile % gridDim.x, tile / gridDim.x);
  const Tvl1Vec *planes[] = { args.in.data, args.linear.gradient, args.dual_in.x, args.dual_in.y };

#pragma unroll
  for (int r = 0; r < ROWS; r += 4) {
#pragma unroll
    for (const Tvl1Vec *plane : planes) {
      if (plane)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(plane + place.index (r + threadIdx.x % 4)));
    }
  }
#endif
}

template <typename P, int ROWS>
CUV_DEVICE void
solve (const Tvl1SolveArgs &args)
{
  CUV_DYNAMIC_SHARED (Two<typename P::Pair>, shared);
  Patch<P, ROWS> patch (args, place_in<ROWS> (args, blockIdx.x, blockIdx.y), shared);
  const int tile = blockIdx.y * gridDim.x + blockIdx.x;

  cuv_follow_previous_kernel ();
  if (args.last_change && *args.last_change <= args.change_limit)
    return;

  /* Neither helps the short patches, which are for small levels. */
  if (ROWS >= 4)
    stagger (tile, args.resident, ROWS * ROW_NS);
  patch.load ();
  if (ROWS >= 4)
    prefetch<ROWS> (args, tile + args.resident);
  patch.solve ();
}

/* The bounds allow 128 registers a thread in blocks of 256, and 64 in blocks of 512. */
#define SOLVE_KERNEL(name, P, rows, threads) \
  CUV_KERNEL (name, Tvl1SolveArgs, threads, TVL1_BLOCKS_AT_ONCE) \
  { \
    solve<P, rows> (args); \
  }

SOLVE_KERNEL (tvl1_solve_single_4, Single, 4, 256)
SOLVE_KERNEL (tvl1_solve_half_2, Half, 2, 512)
SOLVE_KERNEL (tvl1_solve_half_8, Half, 8, 256)
