if meson.is_cross_build()
  subdir_done()
endif

record = files('record.py')
subjects = [executable('elements', 'elements.c', dependencies: gst_deps), libcuv, plugin]

test('interface', python, args: [record, 'check', subjects], suite: 'cpu', env: backends['cpu'])
run_target('update-interface', command: [python, record, 'update', subjects], env: backends['cpu'])
