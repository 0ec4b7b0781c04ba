if 'standin' not in backends
  subdir_done()
endif

exe = executable('faults', 'faults.c', dependencies: observer_dep)
every_call = get_option('b_sanitize') == 'none' ? ['-m', 'slow'] : []
foreach backend, lives : {'standin': ['filters', 'analysis', 'display'], 'nano': ['filters']}
  foreach life : lives
    args = [life, every_call]
    test('hardening-faults-' + life, life == 'display' ? with_display : exe,
      args: life == 'display' ? ['virtual', exe, args] : args,
      suite: backend, env: backends[backend], depends: test_needs[backend], timeout: 900)
  endforeach
endforeach
