textures = executable('textures', 'textures.c', dependencies: gst_deps)
test('nvcodec', with_display,
  args: ['gpu', python.full_path(), files('test_nvcodec.py'), textures, get_variable('audit', [])],
  suite: 'gpu', env: backends['gpu'], depends: plugin, timeout: 600)

test('deepstream', python, args: files('test_deepstream.py'), suite: 'gpu', env: backends['gpu'],
  depends: plugin, timeout: 600)

opengl = executable('opengl', 'opengl.c', dependencies: support_dep)
foreach backend, env : backends
  if backend != 'nano'
    test('opengl', with_display, args: [backend == 'gpu' ? 'gpu' : 'virtual', opengl],
      suite: backend, env: env, depends: test_needs[backend], timeout: 300)
  endif
endforeach

if 'standin' in backends
  mock = executable('mock', 'mock.c', dependencies: observer_dep)
  foreach version : ['1.20.3', '1.98.0']
    test('nvcodec-' + version, mock, args: version, suite: 'standin', env: backends['standin'],
      depends: test_needs['standin'])
  endforeach

  nvmm = executable('nvmm', 'nvmm.c', dependencies: observer_dep)
  nvbuf_utils = shared_module('nvbuf-utils', '../support/nvmm/utils.c', dependencies: private_dep,
    link_args: '-Wl,-soname,libnvbuf_utils.so.1.0.0')
  foreach stack, jetpack : {'jetpack-4': 4, 'jetpack-5': 5, 'thor': 7, 'x86': 0}
    doubles = [shared_module('nvbufsurface-' + stack, '../support/nvmm/surface.c',
      c_args: '-DJETPACK=@0@'.format(jetpack), dependencies: private_dep,
      link_args: '-Wl,-soname,libnvbufsurface.so' + (jetpack == 0 ? '' : '.1.0.0'))]
    doubles += jetpack in [4, 5] ? [nvbuf_utils] : []
    suite = jetpack == 4 ? 'nano' : 'standin'
    test('nvmm-' + stack, nvmm, args: [stack, doubles], suite: suite, env: backends[suite],
      depends: test_needs[suite], timeout: 300)
  endforeach
endif
