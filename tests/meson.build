gst_check_dep = dependency('gstreamer-check-1.0', version: gst_req, include_type: 'system',
  required: get_option('tests'))
gst_app_dep = dependency('gstreamer-app-1.0', version: gst_req, include_type: 'system',
  required: get_option('tests'))
if not gst_check_dep.found() or not gst_app_dep.found()
  subdir_done()
endif

test_deps = [gst_deps, gst_check_dep, gst_app_dep, kernels_dep]
support_dep = declare_dependency(
  link_with: static_library('support',
    'support/harness.c',
    'support/picture.c',
    'support/scene.c',
    'support/test.c',
    dependencies: test_deps,
  ),
  dependencies: test_deps,
)

# tests/FOLDER/NAME.c becomes the program FOLDER-NAME, which runs once on each back end.
test_programs = [
  'device/streams',
  'elements/flowview',
  'elements/transfer',
  'kernels/convert',
  'kernels/flowview',
  'memory/buffers',
]

test_env = {
  'GST_PLUGIN_PATH': meson.project_build_root() / 'gst',
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
}
backends = {
  'cpu': test_env + {'CUV_BACKEND': 'cpu'},
  'gpu': test_env + {'CUV_BACKEND': 'cuda'},
}

standin = []
if nvcc.found() and add_languages('cpp', native: false, required: false)
  subdir('standin')
  backends += {'standin': test_env + standin_env}
else
  test('needs-nvcc', python, args: ['-c', 'exit(77)'], suite: 'standin')
endif

foreach program : test_programs
  name = program.replace('/', '-')
  exe = executable(name, program + '.c', dependencies: support_dep)
  foreach backend, env : backends
    test(name, exe, suite: backend, env: env, depends: [plugin, standin], timeout: 300)
  endforeach
endforeach

with_display = find_program('with-display.sh')
glsink_test = executable('elements-glsink', 'elements/glsink.c', dependencies: support_dep)
foreach backend, env : backends
  test('elements-glsink', with_display, args: [backend == 'gpu' ? 'gpu' : 'virtual', glsink_test],
    suite: backend, env: env, depends: plugin, timeout: 300)
endforeach

subdir('bench')
subdir('reference')
