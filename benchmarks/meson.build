bench_sources = files(
  'bench.c',
  'blur.c',
  'camera.c',
  'convert.c',
  'flowview.c',
  'frames.c',
  'groups.c',
  'kernel.c',
  'morph.c',
  'neighbour.c',
  'motion.c',
  'npp.c',
  'nvmm.c',
  'clip.c',
  'temporal.c',
  'tensor.c',
  'transfer.c',
  'tvl1-accuracy.c',
  'tvl1-peers.c',
  'tvl1-pipelines.c',
  'tvl1.c',
  'warp.c',
)

bench_modules = {
  'copy': 'copy.cu',
  'tvl1_plain': 'tvl1-plain.cu',
}

# As in kernels/meson.build. Meson has no functions, and 0.61 cannot chain two generators.
foreach name, source : bench_modules
  fatbin = []
  if nvcc.found()
    fatbin = custom_target(input: source, output: name + '.fatbin', depfile: name + '.fatbin.d',
      command: fatbin_command)
  endif
  bench_sources += custom_target(output: name + '-module.c',
    command: [embed, name, '@OUTPUT@', fatbin])
endforeach

opencv_dep = dependency('opencv4', required: false, include_type: 'system')
if opencv_dep.found() and add_languages('cpp', native: false, required: false)
  if meson.get_compiler('cpp').has_header('opencv2/optflow.hpp', dependencies: opencv_dep)
    shared_module('tvl1-opencv', 'tvl1-opencv.cpp', name_prefix: '',
      cpp_args: '-Wno-unused-parameter', dependencies: [opencv_dep, private_dep])
  endif
endif

bench = executable('bench', bench_sources, dependencies: support_dep)
benchmark('bench', bench, env: test_env, depends: plugin, timeout: 1800)
