/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* OpenCV's TV-L1 flows. They are a module, so that the benchmark also starts without OpenCV. */
#include <gmodule.h>

#include <cmath>
#include <opencv2/opencv_modules.hpp>
#include <opencv2/optflow.hpp>

#ifdef HAVE_OPENCV_CUDAOPTFLOW
#include <opencv2/cudaoptflow.hpp>
#endif

#include "benchmarks/tvl1.h"

namespace
{

cv::Mat
as_mat (const Picture *gray)
{
  const CuvImage &image = gray->image;

  return { image.desc.height, image.desc.width, CV_8UC1, image.planes[0].data,
    static_cast<size_t> (image.planes[0].pitch) };
}

/* The least wall time of a few calls, in milliseconds. */
template <typename Call>
double
time_calls (int count, Call call)
{
  double least = INFINITY;

  for (int i = 0; i < count; i++) {
    const gint64 start = g_get_monotonic_time ();

    call ();
    least = std::fmin (least, static_cast<double> (g_get_monotonic_time () - start) / 1000);
  }
  return least;
}

} // namespace

extern "C" G_MODULE_EXPORT double
opencv_time_cpu (const CuvTvl1Params *params, const Picture *first, const Picture *second)
{
  const auto tvl1 = cv::optflow::DualTVL1OpticalFlow::create ();
  cv::Mat flow;

  return time_calls (3, [&] { tvl1->calc (as_mat (first), as_mat (second), flow); });
}

#ifdef HAVE_OPENCV_CUDAOPTFLOW
extern "C" G_MODULE_EXPORT double
opencv_time_cuda (const CuvTvl1Params *p, const Picture *first, const Picture *second)
{
  const auto tvl1 = cv::cuda::OpticalFlowDual_TVL1::create (
      p->tau, p->lambda, p->theta, p->scales, p->warps, p->epsilon, p->iterations, p->scale_step);
  const cv::cuda::GpuMat from (as_mat (first)), to (as_mat (second));
  cv::cuda::GpuMat flow;
  cv::cuda::Stream stream;

  return time_calls (5, [&] {
    tvl1->calc (from, to, flow, stream);
    stream.waitForCompletion ();
  });
}
#endif
