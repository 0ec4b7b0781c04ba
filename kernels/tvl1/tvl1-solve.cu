/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Several iterations in one launch.
 *
 * One iteration at a time is bound by memory. Here a block loads a tile into registers, iterates on
 * it, and stores the part that its cut edges have not spoiled. A thread has a patch of two columns
 * and ROWS rows. Its neighbours to the sides are lanes of its warp; those above and below are
 * reached through shared memory. */
#include "kernels/tvl1/tvl1-precision.cuh"

#define LANES 32

/* Two columns, moved by one instruction. */
template <typename T> struct alignas (2 * sizeof (T)) Two {
  T at[2];
};

template <typename T>
CUV_DEVICE Two<T> &
two_at (void *plane, int index)
{
  return *reinterpret_cast<Two<T> *> (static_cast<T *> (plane) + index);
}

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

template <typename P, int ROWS> struct Patch {
  typedef typename P::Pair Pair;

  const Tvl1SolveArgs &args;
  const Span x, y;

  /* This thread's slots. The tile's first and last warps find a spare row beyond theirs. */
  Two<Pair> *const shared_flow, *const shared_dual;

  Two<Pair> flow[ROWS], px[ROWS], py[ROWS];
  typename P::Line lines[ROWS][2];

  /* What the flows are relative to, and how much greater that is in the next patches. */
  Tvl1Vec base;
  Pair base_right, base_below;

  float change;

  __device__ __forceinline__ Patch (const Tvl1SolveArgs &a, Two<Pair> *shared)
      : args (a),
        x (blockIdx.x, TVL1_TILE_WIDTH, 2 * threadIdx.x, tvl1_halo (a.iterations), a.in.width),
        y (blockIdx.y, ROWS * blockDim.y, ROWS * threadIdx.y, a.iterations, a.in.height),
        shared_flow (shared + threadIdx.y * LANES + threadIdx.x),
        shared_dual (shared_flow + (blockDim.y + 1) * LANES), change (0)
  {
  }

  CUV_DEVICE Pair zero ()
  {
    return P::pack (tvl1_vec (0, 0));
  }

  /* Pixels beyond the picture repeat others. Nothing inside it depends on them. */
  __device__ __forceinline__ int index (int row) const
  {
    return (y.first + min (row, y.last)) * args.in.pitch + ((x.first + min (0, x.last)) & ~1);
  }

  __device__ __forceinline__ void load ()
  {
    if (P::relative) {
      base = args.in.data[index (ROWS / 2)];
      base_right = P::pack (Single::sub (Single::from_lane (base, threadIdx.x + 1), base));
      base_below = P::pack (Single::sub (args.in.data[index (ROWS + ROWS / 2)], base));
    }

#pragma unroll
    for (int r = 0; r < ROWS; r++) {
      const int i = index (r);
      const Two<Tvl1Vec> in = two_at<Tvl1Vec> (args.in.data, i);
      const Two<Pair> gradients = two_at<Pair> (args.linear.gradient, i);
      const Two<float> residuals = two_at<float> (args.linear.residual, i);

      px[r] = py[r] = { { zero (), zero () } };
      if (args.dual_in.x) {
        px[r] = two_at<Pair> (args.dual_in.x, i);
        py[r] = two_at<Pair> (args.dual_in.y, i);
      }

#pragma unroll
      for (int c = 0; c < 2; c++) {
        const Tvl1Vec gradient = P::unpack (gradients.at[c]);
        float residual = residuals.at[c];

        if (P::relative)
          residual = residual + gradient.x * base.x + gradient.y * base.y;
        flow[r].at[c] = P::pack (P::relative ? Single::sub (in.at[c], base) : in.at[c]);
        lines[r][c] = P::pack (tvl1_line (gradient, residual, args.lambda_theta));
      }
    }

    if (threadIdx.y == 0)
      shared_dual[0] = shared_flow[blockDim.y * LANES] = { { zero (), zero () } };
  }

  __device__ __forceinline__ void store ()
  {
    if (!x.stores (0))
      return;

#pragma unroll
    for (int r = 0; r < ROWS; r++) {
      const int i = (y.first + r) * args.in.pitch + x.first;
      Two<Tvl1Vec> out;

      if (!y.stores (r))
        continue;
#pragma unroll
      for (int c = 0; c < 2; c++) {
        out.at[c] = P::unpack (flow[r].at[c]);
        if (P::relative)
          out.at[c] = Single::add (out.at[c], base);
      }
      two_at<Tvl1Vec> (args.out.data, i) = out;
      if (args.keep_dual) {
        two_at<Pair> (args.dual_out.x, i) = px[r];
        two_at<Pair> (args.dual_out.y, i) = py[r];
      }
    }
  }

  template <bool MEASURE> __device__ __forceinline__ void update_flow (int r, Two<Pair> above)
  {
    const Pair beside = P::from_lane (px[r].at[1], threadIdx.x + LANES - 1);
    const Pair left[2] = { threadIdx.x == 0 ? zero () : beside, px[r].at[0] };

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
    const Pair tau = P::pack (tvl1_vec (args.tau, args.tau));
    const Pair tau_over_theta = P::pack (tvl1_vec (args.tau_over_theta, args.tau_over_theta));
    const Pair beside = P::from_lane (flow[r].at[0], threadIdx.x + 1);
    const Pair right[2] = { flow[r].at[1], P::relative ? P::add (beside, base_right) : beside };

#pragma unroll
    for (int c = 0; c < 2; c++) {
      const Pair dx = P::sub (right[c], flow[r].at[c]), dy = P::sub (below.at[c], flow[r].at[c]);

      P::ascend (px[r].at[c], py[r].at[c], BORDER && c >= x.last ? zero () : dx,
          BORDER && r >= y.last ? zero () : dy, tau, tau_over_theta);
    }
  }

  /* The row that needs another warp comes last in each half, to give that warp time. */
  template <bool BORDER, bool MEASURE> __device__ __forceinline__ void iterate ()
  {
    shared_dual[LANES] = py[ROWS - 1];
#pragma unroll
    for (int r = 1; r < ROWS; r++)
      update_flow<MEASURE> (r, py[r - 1]);
    __syncthreads ();
    update_flow<MEASURE> (0, shared_dual[0]);

    shared_flow[0] = flow[0];
#pragma unroll
    for (int r = 0; r < ROWS - 1; r++)
      update_dual<BORDER> (r, flow[r + 1]);
    __syncthreads ();

    Two<Pair> below = shared_flow[LANES];
    if (P::relative)
      below = { { P::add (below.at[0], base_below), P::add (below.at[1], base_below) } };
    update_dual<BORDER> (ROWS - 1, below);
  }

  __device__ __forceinline__ void report_change ()
  {
    for (int distance = LANES / 2; distance > 0; distance /= 2)
      change += __shfl_xor_sync (CUV_FULL_WARP, change, distance);
    if (threadIdx.x == 0)
      atomicAdd (args.change, tvl1_change_units (change));
  }
};

template <typename P, int ROWS>
CUV_DEVICE void
solve (const Tvl1SolveArgs &args)
{
  CUV_DYNAMIC_SHARED (Two<typename P::Pair>, shared);
  Patch<P, ROWS> patch (args, shared);
  int unmeasured = args.iterations - (args.change ? 1 : 0);

  cuv_follow_previous_kernel ();
  if (args.last_change && *args.last_change <= args.change_limit)
    return;

  patch.load ();
  if (patch.x.at_border || patch.y.at_border) {
#pragma unroll 1
    for (; unmeasured > 0; unmeasured--)
      patch.template iterate<true, false> ();
  } else {
#pragma unroll 1
    for (; unmeasured > 0; unmeasured--)
      patch.template iterate<false, false> ();
  }
  if (args.change) {
    patch.template iterate<true, true> ();
    patch.report_change ();
  }
  patch.store ();
}

/* The bounds allow 128 registers a thread in blocks of 256, and 64 in blocks of 512. */
#define SOLVE_KERNEL(name, P, rows, threads) \
  CUV_KERNEL (name, Tvl1SolveArgs, threads, 2) \
  { \
    solve<P, rows> (args); \
  }

SOLVE_KERNEL (tvl1_solve_single_2, Single, 2, 512)
SOLVE_KERNEL (tvl1_solve_single_4, Single, 4, 256)
SOLVE_KERNEL (tvl1_solve_half_2, Half, 2, 512)
SOLVE_KERNEL (tvl1_solve_half_4, Half, 4, 512)
SOLVE_KERNEL (tvl1_solve_half_8, Half, 8, 256)
