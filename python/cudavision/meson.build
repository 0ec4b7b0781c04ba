# Copies, so that PYTHONPATH=build/python works.
foreach file : ['__init__.py', '_arrays.py', '_dlpack.pyi', '_flow.py', '_gi.py', '_launch.py',
    '_pipeline.py', '_planes.py', '_source.py', '_video.py', 'py.typed']
  configure_file(input: file, output: file, copy: true, install_dir: package_dir,
    install_tag: 'python-runtime')
endforeach

# On the stable ABI: one build serves every later Python.
python_module = shared_module('_dlpack', '_dlpack.c',
  name_prefix: '',
  name_suffix: 'abi3.so',
  dependencies: python_dep.partial_dependency(compile_args: true, includes: true).as_system(),
  install: true,
  install_dir: package_dir,
  install_tag: 'python-runtime',
)
