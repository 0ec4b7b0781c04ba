/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A user's file, in which GLib and CUDA each need their own meaning of __noinline__.
 * scripts/portability.sh compiles it after our headers. */
#include <gst/base/gstbasetransform.h>

typedef GstBaseTransform Example;
typedef GstBaseTransformClass ExampleClass;

G_DEFINE_TYPE (Example, example, GST_TYPE_BASE_TRANSFORM)

static void
example_class_init (ExampleClass *)
{
  g_assert (example_parent_class);
}

static void
example_init (Example *)
{
}

static __device__ __noinline__ int
twice (int value)
{
  return 2 * value;
}

__global__ void
double_all (int *values)
{
  values[threadIdx.x] = twice (values[threadIdx.x]);
}
