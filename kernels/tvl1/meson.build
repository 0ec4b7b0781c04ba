kernel_sources += files(
  'tvl1-cpu.c',
  'tvl1-cuda.c',
  'tvl1-matcher.c',
  'tvl1-params.c',
  'tvl1-plan.c',
  'tvl1.c',
)
kernel_modules += {
  'tvl1': files('tvl1.cu'),
  'tvl1_match': files('tvl1-match.cu'),
  'tvl1_solve': files('tvl1-solve.cu'),
}
