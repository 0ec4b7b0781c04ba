gst_check_dep = dependency('gstreamer-check-1.0', version: gst_req, include_type: 'system',
  required: get_option('tests'))
gst_app_dep = dependency('gstreamer-app-1.0', version: gst_req, include_type: 'system',
  required: get_option('tests'))
gst_controller_dep = dependency('gstreamer-controller-1.0', version: gst_req,
  include_type: 'system')
have_tests = gst_check_dep.found() and gst_app_dep.found()
if not have_tests
  subdir_done()
endif

test_deps = [libcuv_dep, gst_check_dep, gst_app_dep, gst_controller_dep, private_dep,
  calibration_dep]
if get_option('b_sanitize') == 'thread'
  test_deps += declare_dependency(link_whole: static_library('tsan-glib', 'stress/tsan-glib.c',
    dependencies: gst_deps), link_args: '-rdynamic')
endif
support_dep = declare_dependency(
  link_with: static_library('support',
    'support/camera.c',
    'support/flow.c',
    'support/gpu.c',
    'support/harness.c',
    'support/picture.c',
    'support/pipeline.c',
    'support/scene.c',
    'support/stage.c',
    'support/test.c',
    dependencies: test_deps,
  ),
  dependencies: test_deps,
)

# tests/FOLDER/NAME.c becomes the program FOLDER-NAME, which runs once on each back end.
test_programs = [
  'device/streams',
  'element/negotiation',
  'element/sequences',
  'element/subclass',
  'element/intake',
  'gst/bayer',
  'gst/convert',
  'gst/flowtvl1',
  'gst/flowview',
  'gst/framing',
  'gst/interpolate',
  'gst/kernel',
  'gst/lifecycle',
  'gst/morph',
  'gst/motion-events',
  'gst/motiondetect',
  'gst/stabilize',
  'gst/transfer',
  'gst/warp',
  'stress/bad-input',
  'stress/delays',
  'stress/monkey',
  'stress/soak',
  'kernels/blur',
  'kernels/global-motion',
  'kernels/convert',
  'kernels/denoise',
  'kernels/flowview',
  'kernels/interpolate',
  'kernels/morph',
  'kernels/motion-detection',
  'kernels/stabilize',
  'kernels/tvl1',
  'kernels/tvl1-matching',
  'kernels/tvl1-search',
  'gst/calibration',
  'kernels/warp',
  'memory/buffers',
]

test_env = {
  'GST_PLUGIN_PATH': meson.project_build_root() / 'gst',
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
}
is_sanitized = get_option('b_sanitize') != 'none'
if is_sanitized
  test_env += {
    # GStreamer's plugin scanner has to load our plugin, and ASan with it, after it has started.
    # Some other plugins do not survive that.
    'GST_PLUGIN_LOADING_WHITELIST': 'gstreamer:gst-plugins-base:gst-plugins-good:gst-cudavision',
    'ASAN_OPTIONS': ':'.join([
      'verify_asan_link_order=0',
      'allocator_may_return_null=1',
      # GCC 12's runtime guesses the size of a loaded library's thread-local block from its
      # address. When the guess is wrong, the leak check crashes (google/sanitizers#1322).
      'intercept_tls_get_addr=0',
    ]),
    'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
    'G_SLICE': 'always-malloc',
  }
endif
backends = {
  'cpu': test_env + {'CUV_BACKEND': 'cpu'},
  'gpu': test_env + {'CUV_BACKEND': 'cuda'},
}

skip = 'print("SKIP: @0@"); exit(77)'

# Meson puts the folders of these in LD_LIBRARY_PATH, so only its own suite may name the stand-in.
test_needs = {'cpu': plugin, 'gpu': plugin}
if nvcc.found() and add_languages('cpp', native: false, required: false)
  subdir('support/standin')
  backends += {
    'standin': test_env + standin_env,
    'nano': test_env + standin_env + {'CUV_STANDIN': 'nano'},
  }
  test_needs += {'standin': [plugin, standin], 'nano': [plugin, standin]}
  subdir('promises')
else
  test('standin', python, suite: ['standin', 'nano'],
    args: ['-c', skip.format('the stand-in driver needs nvcc and a C++ compiler')])
endif

# These spend their time in the flow's emulated kernels, which take minutes under AddressSanitizer.
too_slow = []
if get_option('b_sanitize').contains('address')
  too_slow = ['gst/flowtvl1', 'gst/lifecycle', 'gst/motion-events', 'gst/motiondetect', 'kernels/stabilize', 'stress/delays']
endif

foreach program : test_programs
  name = program.replace('/', '-')
  exe = executable(name, program + '.c', dependencies: support_dep,
    c_args: ['-DTEST_CALIBRATIONS="@0@"'.format(meson.current_source_dir() / 'calibrations'),
      '-DTEST_EXAMPLES="@0@"'.format(meson.project_source_root() / 'examples')])
  foreach backend, env : backends
    if backend == 'standin' and program in too_slow
      continue
    endif
    test(name, exe, suite: backend, env: env, depends: test_needs[backend],
      timeout: program == 'stress/soak' ? 900 : 300)
  endforeach
endforeach

test('kernels-archs', python, args: files('kernels/test_archs.py'), suite: 'cpu')

with_display = find_program('../scripts/with-display.sh')
glsink_test = executable('gst-glsink', 'gst/glsink.c',
  dependencies: [support_dep, gst_gl_headers_dep])
foreach backend, env : backends
  test('gst-glsink', with_display, args: [backend == 'gpu' ? 'gpu' : 'virtual', glsink_test],
    suite: backend, env: env, depends: test_needs[backend], timeout: 300)
endforeach

subdir('api')
subdir('audit')
subdir('stress')
subdir('interop')
subdir('fuzz')
subdir('capture')
subdir('reference')
subdir('interface')
