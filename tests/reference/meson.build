# test_NAME.py checks the CPU back end against OpenCV, through gst-launch-1.0.
reference_tests = [
  'blur',
  'convert',
  'flowview',
  'forks',
  'framing',
  'morph',
  'motion',
  'night',
  'recorder',
  'transfer',
  'videos',
  'warp',
]

# The distribution's interpreter is the one that has its python3-opencv.
system_python = find_program('/usr/bin/python3', 'python3')
run_or_skip = files('run-or-skip.py')

foreach name : reference_tests
  test('reference-' + name, system_python, args: [run_or_skip, files('test_@0@.py'.format(name))],
    suite: 'reference', env: backends['cpu'] + {'PYTHONDONTWRITEBYTECODE': '1'}, depends: plugin,
    timeout: 300)
endforeach

if have_extract
  extract_env = {'CUV_EXTRACT': extract.full_path(), 'PYTHONDONTWRITEBYTECODE': '1'}
  foreach name : ['extract', 'extract_damage', 'extract_frames', 'extract_runs']
    test('reference-' + name, system_python,
      args: [run_or_skip, files('test_@0@.py'.format(name))], suite: 'reference',
      env: backends['cpu'] + extract_env, depends: [plugin, extract], timeout: 300)
  endforeach
  test('reference-extract_nvdec', python, args: files('test_extract_nvdec.py'), suite: 'gpu',
    env: backends['gpu'] + extract_env, depends: [plugin, extract], timeout: 300)
  if 'standin' in backends
    test('reference-extract_gpus', system_python,
      args: [run_or_skip, files('test_extract_gpus.py')], suite: 'reference',
      env: backends['standin'] + extract_env, depends: [test_needs['standin'], extract],
      timeout: 300)
  endif
endif

test('reference-window', with_display,
  args: ['virtual', system_python.full_path(), run_or_skip, files('test_window.py')],
  suite: 'reference', env: backends['cpu'], depends: plugin, timeout: 300)
