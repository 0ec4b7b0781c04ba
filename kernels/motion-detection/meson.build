kernel_sources += files('motion.c', 'motion-cpu.c')
kernel_modules += {'motion': files('motion.cu')}
