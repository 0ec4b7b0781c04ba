kernel_sources += files(
  'calibration.c',
  'document.c',
  'lens.c',
  'matrix.c',
  'warp-cpu.c',
  'warp-cuda.c',
  'warp.c',
)
kernel_modules += {'warp': files('warp.cu')}
kernel_deps += dependency('yaml-0.1', include_type: 'system')
