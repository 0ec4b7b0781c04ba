bench_sources = files(
  'bench.c',
  'camera.c',
  'convert.c',
  'flowview.c',
  'frames.c',
  'groups.c',
  'morph.c',
  'neighbour.c',
  'motion.c',
  'npp.c',
  'transfer.c',
  'warp.c',
)

bench_modules = {
  'copy': 'copy.cu',
}

foreach name, source : bench_modules
  fatbin = []
  if nvcc.found()
    fatbin = custom_target(input: source, output: name + '.fatbin', depfile: name + '.fatbin.d',
      command: fatbin_command)
  endif
  bench_sources += custom_target(output: name + '-module.c',
    command: [embed, name, '@OUTPUT@', fatbin])
endforeach

bench = executable('bench', bench_sources, dependencies: support_dep)
benchmark('bench', bench, env: test_env, depends: plugin, timeout: 1800)
