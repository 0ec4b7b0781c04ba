kernel_sources += files('unpack.c')
kernel_modules += {'unpack': files('unpack.cu')}
