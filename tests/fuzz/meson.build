# The targets bring clang's sanitizers, which cannot share a process with the build's own.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif

fuzz = find_program('run.sh')
foreach target : ['calibration', 'geometry', 'list', 'mask']
  test('fuzz-' + target, fuzz, suite: 'fuzz', depends: libprivate, timeout: 300,
    args: [meson.project_build_root(), target, '-seed=1', '-runs=20000', '-verbosity=0'])
endforeach
