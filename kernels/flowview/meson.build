kernel_sources += files('flowview.c', 'flowview-cpu.c')
kernel_modules += {'flowview': files('flowview.cu')}
