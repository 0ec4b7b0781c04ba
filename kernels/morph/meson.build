kernel_sources += files('footprint.c', 'morph-cpu.c', 'morph-cuda.c', 'morph.c')
kernel_modules += {
  'morph_3x3': files('morph-3x3.cu'),
  'morph_mask': files('morph-mask.cu'),
  'morph_rect': files('morph-rect.cu'),
}
