kernel_sources += files('denoise.c')
kernel_modules += {'denoise': files('denoise.cu')}
