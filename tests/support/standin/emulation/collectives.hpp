/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Barriers, votes and shuffles. */
#pragma once

#include "tests/support/standin/emulation/bits.hpp"
#include "tests/support/standin/emulation/threads.hpp"

inline void
__syncthreads ()
{
  standin::meet_block (false);
}
inline int
__syncthreads_count (int vote)
{
  return standin::meet_block (vote).votes;
}
inline int
__syncthreads_or (int vote)
{
  return __syncthreads_count (vote) > 0;
}
inline int
__syncthreads_and (int vote)
{
  return !__syncthreads_or (!vote);
}

inline void
__syncwarp (unsigned mask = ~0U)
{
  standin::meet_warp (mask, 0, 0);
}
inline unsigned
__ballot_sync (unsigned mask, int vote)
{
  return standin::meet_warp (mask, vote, 0).votes;
}
inline int
__any_sync (unsigned mask, int vote)
{
  return __ballot_sync (mask, vote) != 0;
}
inline int
__all_sync (unsigned mask, int vote)
{
  return !__any_sync (mask, !vote);
}

/* Lanes are never converged here, which a GPU is also free to choose. */
inline unsigned
__activemask ()
{
  return 1U << standin::lane;
}

namespace standin
{

/* @from counts from the start of this lane's group of @width. Outside it, a lane reads itself. */
template <class T>
T
shuffle (unsigned mask, T value, int from, int width)
{
  static_assert (sizeof (T) <= sizeof (uint64_t), "CUDA shuffles at most 64 bits");
  int source = from >= 0 && from < width ? (lane & -width) + from : lane;

  return bits<T> (meet_warp (mask, bits<uint64_t> (value), source).value);
}

} // namespace standin

template <class T>
T
__shfl_sync (unsigned mask, T value, int from, int width = warpSize)
{
  return standin::shuffle (mask, value, from & (width - 1), width);
}

template <class T>
T
__shfl_up_sync (unsigned mask, T value, unsigned delta, int width = warpSize)
{
  return standin::shuffle (mask, value, standin::lane % width - int (delta % warpSize), width);
}

template <class T>
T
__shfl_down_sync (unsigned mask, T value, unsigned delta, int width = warpSize)
{
  return standin::shuffle (mask, value, standin::lane % width + int (delta % warpSize), width);
}

template <class T>
T
__shfl_xor_sync (unsigned mask, T value, int flip, int width = warpSize)
{
  int from = (standin::lane ^ flip) % warpSize;

  /* Earlier groups can be read, but not later ones. */
  return __shfl_sync (mask, value, from > (standin::lane | (width - 1)) ? standin::lane : from);
}
