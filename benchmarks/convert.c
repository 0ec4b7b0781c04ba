/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Conversion and scaling, against the copy kernel. */
#include "kernels/convert/convert.h"

#include "benchmarks/bench.h"
#include "benchmarks/frames.h"

#define HD 1920, 1080
#define UHD 3840, 2160

typedef struct {
  CuvConvert *convert;
  BenchFrames *in, *out;
} Bench;

static void
enqueue (gpointer data, int index)
{
  const Bench *b = data;

  cuv_convert_run (b->convert, bench_frames_get (b->in, index), bench_frames_get (b->out, index));
}

/* As HD video has it. */
static CuvImageDesc
video_desc (const char *format, int width, int height)
{
  CuvImageDesc desc = cuv_image_desc (cuv_format_from_name (format)->id, width, height);

  if (desc.format->model == CUV_MODEL_YUV)
    desc.color = (CuvColor){ 0.2126f, 0.0722f, .limited_range = TRUE, .cosited_x = TRUE };
  return desc;
}

static double
time_conversion (const CuvImageDesc *from, const CuvImageDesc *to)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (Picture) picture = bench_picture (from, 0);
  g_autoptr (BenchFrames) in = bench_frames_new (from, picture), out = bench_frames_new (to, NULL);
  g_autoptr (CuvConvert) convert = cuv_convert_new (bench_stream (), from, to, &error);

  bench_check (error);
  return bench_time (enqueue, &(Bench){ convert, in, out });
}

void
bench_convert (void)
{
  static const struct {
    const char *from;
    int from_width, from_height;
    const char *to;
    int to_width, to_height;
    int target; /* percent of the copy kernel's bytes per second */
    double target_us;
  } cases[] = {
    { "NV12", UHD, "RGBA", UHD, 75 },
    { "YUY2", UHD, "RGBA", UHD, 75 },
    { "I420", UHD, "RGBA", UHD },
    { "Y42B", UHD, "RGBA", UHD },
    { "NV12", UHD, "RGB", UHD },
    { "NV12", UHD, "GRAY32F", UHD },
    { "RGB", UHD, "RGBA", UHD },
    { "RGBA", UHD, "NV12", UHD },
    { "YUY2", UHD, "NV12", UHD },
    { "rggb", UHD, "RGBA", UHD },
    { "rggb16le", UHD, "RGBA", UHD },
    { "rggb", UHD, "NV12", UHD },
    { "NV12", UHD, "RGBA", HD },
    { "NV12", UHD, "NV12", HD, .target_us = 9 },
    { "NV12", HD, "NV12", 1280, 720 },
    { "NV12", HD, "NV12", UHD },
    { "RGBA", UHD, "RGBA", HD, .target_us = 16.5 },
    { "RGBA", UHD, "RGBA", 1280, 720, .target_us = 16 },
    { "RGBA", HD, "RGBA", UHD, .target_us = 19 },
    { "RGBA", 1280, 720, "RGBA", HD },
    { "NV12", HD, "RGB", 640, 360 },
    { "NV12", UHD, "RGB", 224, 224 },
    { "NV12", UHD, "GRAY8", 32, 18 },
    { "NV12", HD, "RGBA", UHD },
  };
  const gsize copied = (gsize) 3840 * 2160 * 4;
  const double copy_rate = 2.0 * (double) copied / bench_copy_limit (copied);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    CuvImageDesc from = video_desc (cases[i].from, cases[i].from_width, cases[i].from_height);
    CuvImageDesc to = video_desc (cases[i].to, cases[i].to_width, cases[i].to_height);
    gsize bytes = cuv_layout_aligned (&from).size + cuv_layout_aligned (&to).size;
    double us = time_conversion (&from, &to), percent = 100 * (double) bytes / us / copy_rate;
    g_autofree char *name = g_strdup_printf ("Convert %s %dx%d to %s %dx%d", from.format->name,
        from.width, from.height, to.format->name, to.width, to.height);
    g_autofree char *target = cases[i].target ? g_strdup_printf ("; target %d%%", cases[i].target)
        : cases[i].target_us > 0 ? g_strdup_printf ("; target %g us", cases[i].target_us)
                                 : g_strdup ("");

    bench_row (name, us, "us",
        *target ? bench_verdict (
                      cases[i].target ? percent >= cases[i].target : us <= cases[i].target_us)
                : BENCH_NO_TARGET,
        "%.0f%% of the copy kernel's %.0f GB/s%s", percent, copy_rate / 1000, target);
  }
}
