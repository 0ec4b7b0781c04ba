project('gst-cudavision', 'c',
  version: '0.2.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'cpp_std=gnu++17', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
python = find_program('python3')
root_inc = include_directories('.')

interpreter = import('python').find_installation(required: get_option('python'))
package_dir = interpreter.found() ? interpreter.get_install_dir(pure: false) / 'cudavision' : ''

# A wheel holds only what the module loads, all in one folder.
is_wheel = get_option('wheel')
libdir = is_wheel ? package_dir / 'lib' : get_option('libdir')
if is_wheel
  subdir('packaging/wheel')
endif

glib_req = '>= 2.56'
gst_req = '>= 1.14'
glib_deps = [
  dependency('glib-2.0', version: glib_req, include_type: 'system'),
  dependency('gmodule-no-export-2.0', version: glib_req, include_type: 'system'),
  cc.find_library('m', required: false),
]
gst_deps = glib_deps
foreach name : ['gstreamer-1.0', 'gstreamer-allocators-1.0', 'gstreamer-base-1.0', 'gstreamer-video-1.0']
  gst_deps += dependency(name, version: gst_req, include_type: 'system')
endforeach
gst_gl_dep = dependency('gstreamer-gl-1.0', version: gst_req, include_type: 'system')
gst_gl_headers_dep = gst_gl_dep.partial_dependency(compile_args: true, includes: true).as_system()

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56',
  cc.get_supported_arguments(
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wvla',
  ),
  language: 'c',
)
if cc.get_id() == 'gcc' and cc.version().version_compare('< 8')
  # JetPack 4's compiler does not know `#pragma GCC unroll`, which is only a hint.
  add_project_arguments('-Wno-unknown-pragmas', language: 'c')
endif

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))

# NVTX is only headers, which come with the toolkit.
toolkit_include = nvcc.found() ? import('fs').parent(nvcc.full_path()) / '../include' : ''
toolkit_args = nvcc.found() ? ['-idirafter', toolkit_include] : []

config = configuration_data()
config.set_quoted('PACKAGE', meson.project_name())
config.set_quoted('VERSION', meson.project_version())
config.set10('CUV_HAVE_KERNELS', nvcc.found())
config.set10('CUV_HAVE_NVTX', cc.has_header('nvtx3/nvToolsExt.h', args: toolkit_args))
configure_file(output: 'config.h', configuration: config)

subdir('kernels')
subdir('common')
subdir('gst')
subdir('python')
subdir('tools/extract')
subdir('examples')
if not get_option('tests').disabled()
  subdir('tests')
  if have_tests
    subdir('benchmarks')
  endif
endif

if nvcc.found()
  summary('Back ends', 'CUDA (sm_@0@) and CPU'.format(', sm_'.join(gpu_archs)))
else
  summary('Back ends', 'CPU only: built without nvcc. For the GPU, install the CUDA toolkit and set up again')
endif
