subdir('embedding')
subdir('extract')
