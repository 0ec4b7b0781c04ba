if 'standin' not in backends
  subdir_done()
endif

exe = executable('faults', 'faults.c', dependencies: observer_dep)
lives = ['filters'] + (is_sanitized ? [] : ['analysis', 'temporal', 'steps', 'textures', 'display'])
foreach backend, its_lives : {'standin': lives, 'nano': ['filters']}
  foreach life : its_lives
    has_display = life in ['textures', 'display']
    test('stress-faults-' + life, has_display ? with_display : exe,
      args: has_display ? ['virtual', exe, life] : life,
      suite: backend, env: backends[backend], depends: test_needs[backend], timeout: 900)
  endforeach
endforeach
