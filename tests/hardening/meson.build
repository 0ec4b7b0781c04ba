if 'standin' in backends
  exe = executable('faults', 'faults.c', dependencies: observer_dep)
  foreach backend : ['standin', 'nano']
    test('hardening-faults', exe, suite: backend, env: backends[backend],
      depends: test_needs[backend], timeout: 600)
  endforeach
endif
