if meson.is_cross_build() or get_option('b_sanitize') != 'none'
  subdir_done()
endif

record = files('record.py')
subjects = [executable('elements', 'elements.c', dependencies: gst_deps), libcuv, plugin]

test('interface', python, args: [record, 'check', subjects], suite: 'cpu', env: backends['cpu'])
test('layers', python, args: files('test_layers.py'), suite: 'cpu')
run_target('update-interface', command: [python, record, 'update', subjects], env: backends['cpu'])

# Some lines open two windows, and Mesa 22's llvmpipe can crash when two contexts draw at once.
test('docs', with_display, args: ['virtual', system_python.full_path(), files('test_docs.py')],
  suite: 'reference', env: backends['cpu'] + {'GALLIUM_DRIVER': 'softpipe'}, depends: plugin,
  timeout: 600)
