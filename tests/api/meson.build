app_dep = declare_dependency(
  link_with: static_library('app', 'app.c', dependencies: [support_dep, libcuv_dep]),
  dependencies: [support_dep, libcuv_dep],
)

foreach name : ['frames', 'tensor']
  exe = executable(name, name + '.c', dependencies: app_dep)
  foreach backend, env : backends
    test('api-' + name, exe, suite: backend, env: env, depends: test_needs[backend], timeout: 300)
  endforeach
endforeach

if 'standin' in backends
  test('api-ordering', executable('ordering', 'ordering.c', dependencies: [app_dep, observer_dep]),
    suite: 'standin', env: backends['standin'], depends: test_needs['standin'], timeout: 300)
endif

if meson.is_cross_build()
  subdir_done()
endif

if config.get('CUV_HAVE_NVTX') == 1 and get_option('b_sanitize') == 'none'
  test('api-nvtx', python, suite: 'cpu', env: backends['cpu'], depends: plugin,
    args: [files('test_nvtx.py'),
      shared_module('nvtx-tool', 'nvtx-tool.c', c_args: toolkit_args)])
endif

# For the CPU, the distribution's interpreter has PyGObject; for a GPU, the user's has PyTorch.
interpreters = {'cpu': find_program('/usr/bin/python3', 'python3'), 'gpu': python}
python_env = {
  'PYTHONPATH': meson.project_build_root() / 'python',
  'PYTHONDONTWRITEBYTECODE': '1',
  'GI_TYPELIB_PATH': meson.project_build_root() / 'common',
}
foreach backend, program : interpreters
  env = backends[backend] + python_env
  needs = [plugin, libcuv] + (have_python ? [gir, python_module] : [])

  if have_python
    test('api-python', program, args: files('test_python.py'), suite: backend, env: env,
      depends: needs, timeout: 300)
    test('api-python-arrays', program, args: files('test_arrays.py'), suite: backend, env: env,
      depends: needs, timeout: 300)
  endif
  if have_python and backend == 'cpu'
    test('api-python-tensor', program, args: files('test_tensor.py'), suite: backend, env: env,
      depends: needs, timeout: 300)
  endif
  if get_option('examples').disabled()
    test('api-examples', python, suite: backend,
      args: ['-c', skip.format('the build has -Dexamples=disabled')])
  else
    test('api-examples', with_display,
      args: [backend == 'gpu' ? 'gpu' : 'virtual', program.full_path(), files('test_examples.py'),
        meson.project_build_root() / 'examples/embedding'],
      suite: backend, env: env, depends: [needs, embedding_examples], timeout: 300)
  endif
endforeach

# NumPy's arrays go to a device and back.
if have_python and 'standin' in backends
  test('api-python-arrays', interpreters['cpu'], args: [files('test_arrays.py'), 'NumPy'],
    suite: 'standin', env: backends['standin'] + python_env,
    depends: [test_needs['standin'], gir, python_module], timeout: 300)
endif
