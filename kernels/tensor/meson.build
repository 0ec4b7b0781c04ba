kernel_sources += files('tensor.c')
kernel_modules += {'tensor': files('tensor.cu')}
