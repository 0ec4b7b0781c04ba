kernel_sources += files('threshold.c')
kernel_modules += {'threshold': files('threshold.cu')}
