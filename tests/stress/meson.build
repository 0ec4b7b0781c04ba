if 'standin' not in backends
  subdir_done()
endif

exe = executable('faults', 'faults.c', dependencies: observer_dep)
foreach backend, lives : {'standin': ['filters', 'analysis', 'display'], 'nano': ['filters']}
  foreach life : lives
    takes_every_call = life != 'analysis' and get_option('b_sanitize') == 'none'
    args = [life, '-m', takes_every_call ? 'slow' : 'quick']
    test('stress-faults-' + life, life == 'display' ? with_display : exe,
      args: life == 'display' ? ['virtual', exe, args] : args,
      suite: backend, env: backends[backend], depends: test_needs[backend], timeout: 900)
  endforeach
endforeach
