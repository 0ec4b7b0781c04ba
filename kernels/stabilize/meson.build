kernel_sources += files('stabilize.c')
kernel_modules += {'stabilize': files('stabilize.cu')}
