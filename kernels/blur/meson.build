kernel_sources += files('blur.c', 'blur-cpu.c', 'blur-weights.c')
kernel_modules += {'blur': files('blur.cu'), 'median': files('median.cu')}
