/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a user's step over a frame. It follows language.cuh, and pixel.c completes it with the two
 * formats and the step's body. */
namespace pixel
{

enum Model {
  GRAY,
  YUV,
  RGB
};

struct Component {
  int plane, offset, step, shift_x, shift_y;
};

/* A format is a class with these as constants: model, size, n_planes, has_alpha, and the functions
 * component (index), kr (), kb (), zero (index) and gain (index). A sample is zero + gain * value.
 */
template <class F>
PIXEL_INLINE constexpr int
n_colours ()
{
  return F::model == GRAY ? 1 : 3;
}

template <class F>
PIXEL_INLINE float
luma (Pixel p)
{
  return p.g + F::kr () * (p.r - p.g) + F::kb () * (p.b - p.g);
}

/* @sample gives each component as it is stored. */
template <class F, class Sample>
PIXEL_INLINE Pixel
decode (Sample sample)
{
  float v[3];

  PIXEL_UNROLL
  for (int c = 0; c < n_colours<F> (); c++)
    v[c] = (sample (c) - F::zero (c)) * (1 / F::gain (c));

  if (F::model == GRAY)
    return v[0];
  if (F::model == RGB)
    return { v[0], v[1], v[2], F::has_alpha ? sample (3) * (1.0f / 255) : 1 };

  const float red = 2 * (1 - F::kr ()) * v[2], blue = 2 * (1 - F::kb ()) * v[1];
  const float green = (F::kr () * red + F::kb () * blue) * (1 / (1 - F::kr () - F::kb ()));
  return { v[0] + red, v[0] - green, v[0] + blue };
}

/* A GPU does each of these in one instruction, or as part of another. */
PIXEL_INLINE float
saturate (float value)
{
#ifdef __CUDA_ARCH__
  return __saturatef (value);
#else
  return clamp (value, 0, 1);
#endif
}

/* Each hexadecimal digit of @selector names one of the eight bytes of @low and @high. */
PIXEL_INLINE unsigned
pick_bytes (unsigned low, unsigned high, unsigned selector)
{
#ifdef __CUDA_ARCH__
  return __byte_perm (low, high, selector);
#else
  const unsigned long long bytes = (unsigned long long) high << 32 | low;
  unsigned word = 0;

  for (int i = 0; i < 4; i++)
    word |= (unsigned) (bytes >> (selector >> 4 * i & 7) * 8 & 255) << 8 * i;
  return word;
#endif
}

union Bits {
  float real;
  unsigned word;
};

/* The bits to store for component @c, of which only the lowest F::size bytes count. */
template <class F>
PIXEL_INLINE unsigned
encode (Pixel p, int c)
{
  const float values[][4] = { { luma<F> (p) },
    { luma<F> (p), (p.b - luma<F> (p)) * (0.5f / (1 - F::kb ())),
        (p.r - luma<F> (p)) * (0.5f / (1 - F::kr ())) },
    { p.r, p.g, p.b, F::has_alpha ? p.a : 1 } };
  const float most = F::size == 4 ? 1 : F::size == 2 ? 65535 : 255;
  const float share = F::zero (c) / most + F::gain (c) / most * values[F::model][c];

  /* From 2^23 on, a float's low bits are an integer. */
  return Bits{ F::size == 4 ? share : saturate (share) * most + 8388608.0f }.word;
}

/* The one that starts at @byte of @word. */
template <class F>
PIXEL_INLINE float
to_sample (unsigned word, int byte = 0)
{
  Bits sample;

  sample.word = F::size == 4
      ? word
      : pick_bytes (word, 0x4b000000u, F::size == 2 ? 0x7410 + 0x11 * byte : 0x7440 + byte);
  return F::size == 4 ? sample.real : sample.real - 8388608.0f;
}

PIXEL_INLINE unsigned char *
row_of (const PixelImage &image, int plane, int y)
{
  return image.planes[plane] + (long long) y * image.pitches[plane];
}

/* Any one pixel. */
template <class F>
PIXEL_INLINE Pixel
read (const PixelImage &image, int x, int y)
{
  return decode<F> ([&] (int c) {
    const Component k = F::component (c);
    const unsigned char *at =
        row_of (image, k.plane, y >> k.shift_y) + (x >> k.shift_x) * k.step + k.offset;

    return to_sample<F> (F::size == 4 ? *(const unsigned *) at
            : F::size == 2            ? *(const unsigned short *) at
                                      : *at);
  });
}

template <int N> struct alignas (4 * N) Words {
  unsigned word[N];
};

/* A thread's pixels as they are stored, in registers. They move in the widest accesses that fit. */
template <class F> struct Patch {
  unsigned words[3][PIXEL_PATCH_HEIGHT][PIXEL_PATCH_WIDTH];

  template <int N>
  PIXEL_INLINE void move_row (unsigned *own, unsigned char *row, int bytes, int room, bool stores)
  {
    PIXEL_UNROLL
    for (int i = 0; i < PIXEL_PATCH_WIDTH; i += N) {
      if (4 * i >= bytes)
        continue;

      Words<N> *there = (Words<N> *) (row + 4 * i), moved = {};

      PIXEL_UNROLL
      for (int j = 0; stores && j < N; j++)
        moved.word[j] = own[i + j];
      if (4 * i < room && stores)
        *there = moved;
      if (4 * i < room && !stores)
        moved = *there;
      PIXEL_UNROLL
      for (int j = 0; !stores && j < N; j++)
        own[i + j] = moved.word[j];
    }
  }

  /* In each format, component p lies in plane p. */
  PIXEL_INLINE void move (
      const PixelArgs &args, const PixelImage &image, int left, int top, bool stores)
  {
    PIXEL_UNROLL
    for (int p = 0; p < F::n_planes; p++) {
      const Component k = F::component (p);
      const int bytes = (PIXEL_PATCH_WIDTH >> k.shift_x) * k.step;
      const int room = (((args.width - left - 1) >> k.shift_x) + 1) * k.step;

      PIXEL_UNROLL
      for (int r = 0; r < PIXEL_PATCH_HEIGHT; r++) {
        if (r > 0 && k.shift_y)
          continue;

        unsigned char *row =
            row_of (image, p, (top >> k.shift_y) + r) + (left >> k.shift_x) * k.step;
        const int row_room = top + r < args.height ? room : 0;

        if (bytes % 16 == 0)
          move_row<4> (words[p][r], row, bytes, row_room, stores);
        else if (bytes % 8 == 0)
          move_row<2> (words[p][r], row, bytes, row_room, stores);
        else
          move_row<1> (words[p][r], row, bytes, row_room, stores);
      }
    }
  }

  PIXEL_INLINE float get (int c, int x, int y) const
  {
    const Component k = F::component (c);
    const int byte = (x >> k.shift_x) * k.step + k.offset;

    return to_sample<F> (words[k.plane][y >> k.shift_y][byte / 4], byte % 4);
  }

  PIXEL_INLINE void put (int c, int x, int y, Pixel p)
  {
    const Component k = F::component (c);
    const int byte = (x >> k.shift_x) * k.step + k.offset;
    const int shift = byte % 4 * 4, digits = (1 << 4 * F::size) - 1;
    unsigned &word = words[k.plane][y >> k.shift_y][byte / 4];

    word = pick_bytes (
        word, encode<F> (p, c), (0x3210 & ~(digits << shift)) | (0x7654 & digits) << shift);
  }

  /* Of the square of four from (@x, @y). Shared chroma is their mean. */
  PIXEL_INLINE void put_square (int x, int y, const Pixel (&square)[2][2])
  {
    PIXEL_UNROLL
    for (int c = 0; c < (F::model == RGB ? F::component (0).step : n_colours<F> ()); c++) {
      const int wide = F::component (c).shift_x, tall = F::component (c).shift_y;

      PIXEL_UNROLL
      for (int k = 0; k < 4; k++) {
        const int i = k % 2, j = k / 2;
        const Pixel upper = wide ? square[j][0] + square[j][1] : square[j][i];
        const Pixel mean = tall ? (upper + square[1][0] + square[1][1]) * 0.25f
            : wide              ? upper * 0.5f
                                : upper;

        if (!(wide && i) && !(tall && j))
          put (c, x + i, y + j, mean);
      }
    }
  }
};

/* All that the body of a step can name. */
template <class In> struct Scope {
  const PixelArgs &args;
  const int x, y, width, height;
  const float time;
  const float (&param)[PIXEL_N_PARAMS];
  const Pixel in;
  Pixel out;

  PIXEL_INLINE Pixel at (int x, int y) const
  {
    return read<In> (args.in, max (min (x, width - 1), 0), max (min (y, height - 1), 0));
  }

  PIXEL_INLINE Pixel previous (int x, int y) const
  {
    return read<In> (args.previous, max (min (x, width - 1), 0), max (min (y, height - 1), 0));
  }

  PIXEL_INLINE Flow flow (int x, int y) const
  {
    if (!args.flow.planes[0])
      return { 0, 0 };
    return ((const Flow *) row_of (
        args.flow, 0, max (min (y, height - 1), 0)))[max (min (x, width - 1), 0)];
  }

  static PIXEL_INLINE float luma (Pixel p)
  {
    return pixel::luma<In> (p);
  }
};

template <class In, class Out, class Step>
PIXEL_INLINE void
run_patch (const PixelArgs &args, int left, int top)
{
  Patch<In> in;
  Patch<Out> out = {};

  in.move (args, args.in, left, top, false);

  PIXEL_UNROLL
  for (int x = 0; x < PIXEL_PATCH_WIDTH; x += 2) {
    Pixel square[2][2];

    PIXEL_UNROLL
    for (int k = 0; k < 4; k++) {
      const int i = k % 2, j = k / 2, column = left + x + i, row = top + j;
      const Pixel own = decode<In> ([&] (int c) { return in.get (c, x + i, j); });
      Step step ({ args, min (column, args.width - 1), min (row, args.height - 1), args.width,
          args.height, args.time, args.params, own, own });

      step.body ();
      square[j][i] = step.out;

      /* Past an odd edge, the last pixel repeats. */
      if (Out::model == YUV && i == 1 && column >= args.width)
        square[j][1] = square[j][0];
      if (Out::model == YUV && j == 1 && row >= args.height)
        square[1][i] = square[0][i];
    }
    out.put_square (x, 0, square);
  }
  out.move (args, args.out, left, top, true);
}

} // namespace pixel

#ifdef __CUDACC__
#define PIXEL_ENTRY(In, Out, Step) \
  extern "C" __global__ void __launch_bounds__ (128) pixel_step (const PixelArgs args) \
  { \
    const int left = PIXEL_PATCH_WIDTH * (blockIdx.x * blockDim.x + threadIdx.x); \
    const int top = PIXEL_PATCH_HEIGHT * (blockIdx.y * blockDim.y + threadIdx.y); \
\
    if (left < args.width && top < args.height) \
      pixel::run_patch<In, Out, Step> (args, left, top); \
  }
#else
#define PIXEL_ENTRY(In, Out, Step) \
  extern "C" void pixel_step (const PixelArgs *args, int first, int end) \
  { \
    for (int row = first; row < end; row++) { \
      for (int left = 0; left < args->width; left += PIXEL_PATCH_WIDTH) \
        pixel::run_patch<In, Out, Step> (*args, left, row * PIXEL_PATCH_HEIGHT); \
    } \
  }
#endif
