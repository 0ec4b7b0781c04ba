kernel_sources += files('camera.c', 'camera-cpu.c', 'pair.c')
kernel_modules += {'camera': files('camera.cu')}
