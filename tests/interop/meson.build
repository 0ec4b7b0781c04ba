textures = executable('textures', 'textures.c', dependencies: gst_deps)
test('nvcodec', with_display,
  args: ['gpu', python.full_path(), files('test_nvcodec.py'), textures, get_variable('audit', [])],
  suite: 'gpu', env: backends['gpu'], depends: plugin, timeout: 600)

if 'standin' in backends
  test('nvcodec-mock', executable('mock', 'mock.c', dependencies: observer_dep),
    suite: 'standin', env: backends['standin'], depends: test_needs['standin'])
endif
