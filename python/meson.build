wanted = get_option('python').require(have_gir, error_message: 'the Python module needs introspection')
python_dep = interpreter.found() ? interpreter.dependency(required: wanted) : disabler()
have_python = python_dep.found()
if have_python
  have_python = (interpreter.language_version().version_compare('>= 3.8')
    and cc.has_header('Python.h', dependencies: python_dep))
endif
if have_python
  subdir('cudavision')
endif
