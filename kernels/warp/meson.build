kernel_sources += files('lens.c', 'matrix.c', 'warp-cpu.c', 'warp-cuda.c', 'warp.c')
kernel_modules += {'warp': files('warp.cu')}
