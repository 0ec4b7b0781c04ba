kernel_sources += files('convert.c', 'convert-color.c', 'convert-cpu.c')
kernel_modules += {'convert': files('convert.cu')}
