kernel_sources += files(
  'convert.c',
  'convert-color.c',
  'convert-cpu.c',
  'convert-passes.c',
  'convert-planes.c',
)
kernel_modules += {'convert': files('convert.cu')}
