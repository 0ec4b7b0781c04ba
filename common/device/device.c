/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/device/device.h"

#include "common/device/backend.h"

const CuvDeviceInfo *
cuv_device_info (const CuvDevice *device)
{
  return &device->info;
}

int
cuv_device_public_id (const CuvDevice *device)
{
  return device->info.is_cuda ? device->info.id : CUV_DEVICE_CPU;
}

static CuvDevice *
open_forced_cpu (int id, GError **error)
{
  if (id == CUV_DEVICE_AUTO || id == 0)
    return cuv_device_cpu ();

  g_set_error (error, CUV_ERROR, CUV_ERROR_NO_DEVICE,
      "There is no device %d. With CUV_BACKEND=cpu the devices are: 0 (CPU). "
      "Change cuda-device-id, or unset CUV_BACKEND",
      id);
  return NULL;
}

CuvDevice *
cuv_device_open (int id, GError **fallback, GError **error)
{
  const char *backend = g_getenv ("CUV_BACKEND");
  gboolean forced = backend && *backend;

  if (id == CUV_DEVICE_CPU)
    return cuv_device_cpu ();
  if (forced && g_ascii_strcasecmp (backend, "cpu") == 0)
    return open_forced_cpu (id, error);

  if (forced && g_ascii_strcasecmp (backend, "cuda") != 0) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "CUV_BACKEND is \"%s\". Set it to \"cpu\" or \"cuda\", or unset it", backend);
    return NULL;
  }

  if (id != CUV_DEVICE_AUTO)
    return cuv_cuda_device_open (id, error);
  if (forced)
    return cuv_cuda_device_open (0, error);

  CuvDevice *device = cuv_cuda_device_open (0, fallback);
  return device ? device : cuv_device_cpu ();
}
