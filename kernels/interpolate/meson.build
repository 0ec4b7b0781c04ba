kernel_sources += files('interpolate.c')
kernel_modules += {'interpolate': files('interpolate.cu')}
