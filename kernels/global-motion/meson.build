kernel_sources += files('global-motion.c', 'global-motion-cpu.c', 'pair.c')
kernel_modules += {'global_motion': files('global-motion.cu')}
