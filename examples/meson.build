subdir('embedding')
