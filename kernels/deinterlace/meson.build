kernel_sources += files('deinterlace.c')
kernel_modules += {'deinterlace': files('deinterlace.cu')}
