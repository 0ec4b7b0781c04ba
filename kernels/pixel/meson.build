kernel_sources += files('compiler.c', 'pixel.c')
kernel_sources += custom_target(input: ['pixel-args.h', 'language.cuh', 'frames.cuh'],
  output: 'pixel-prelude.c',
  command: [python, files('../embed.py'), '--text', 'cuv_pixel_prelude', '@OUTPUT@', '@INPUT@'])
