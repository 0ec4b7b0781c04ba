project('spotlight', 'c',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
cuv_dep = dependency('cuv-1.0')
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))

sources = ['spotlight.c']
deps = [cuv_dep, cc.find_library('m')]

if nvcc.found()
  # nvcc is run directly, because Meson's CUDA language has to know each release of it. Without
  # -arch it embeds PTX for its default GPU, which the driver compiles for any later one.
  sources += custom_target(input: 'spotlight.cu', output: 'spotlight-cuda.o',
    depend_files: 'spotlight.h',
    command: [nvcc, '-c', '-O2', '-Xcompiler=-fPIC,-fvisibility=hidden', get_option('nvcc_args'),
      '-I' + cuv_dep.get_variable('includedir') / 'cuv-1.0', '-o', '@OUTPUT@', '@INPUT@'])

  # With the static runtime, the plugin also loads on a machine that has no CUDA.
  toolkit = import('fs').parent(nvcc.full_path()) / '..'
  deps += cc.find_library('cudart_static', dirs: [toolkit / 'lib64', toolkit / 'lib'])
  deps += declare_dependency(link_args: ['-lstdc++', '-ldl', '-lrt', '-pthread'])
endif

shared_library('gstspotlight', sources,
  c_args: ['-DPACKAGE="spotlight"', '-DHAVE_CUDA=@0@'.format(nvcc.found().to_int())],
  dependencies: deps,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
)

summary('Back ends', nvcc.found() ? 'CUDA and CPU' : 'CPU only: built without nvcc')
