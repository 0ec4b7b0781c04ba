embedding_examples += executable('four-cameras', 'four-cameras.c', dependencies: libcuv_dep)

x11_dep = dependency('x11', required: false, include_type: 'system')
if x11_dep.found()
  embedding_examples += executable('in-a-window', 'in-a-window.c', dependencies: [gst_deps, x11_dep])
endif

# These use the CUDA runtime, and nvcc builds each in one step, as a user would.
pkg_config = find_program('pkg-config', required: false)
if (nvcc.found() and pkg_config.found() and not meson.is_cross_build()
    and get_option('b_sanitize') == 'none'
    and dependency('gstreamer-app-1.0', required: false).found())
  gst_flags = run_command(pkg_config, '--cflags-only-I', '--libs-only-L', '--libs-only-l',
    'gstreamer-app-1.0', check: true).stdout()
  gst_flags = (' ' + gst_flags).replace(' -I', ' -isystem=').split()

  foreach name : ['flow-to-kernel', 'buffer-to-screen']
    embedding_examples += custom_target(input: name + '.cu', output: name,
      depend_files: ['example.h', api_headers],
      command: [nvcc, '-arch=sm_' + gpu_archs[0], '-I' + meson.project_source_root() / 'common',
        '-o', '@OUTPUT@', '@INPUT@', '-Xlinker', libcuv, gst_flags,
        '-Xlinker', '-rpath=$ORIGIN/../../common,--allow-shlib-undefined'],
      build_by_default: true)
  endforeach
endif
