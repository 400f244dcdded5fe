whatis('Description: A mock of the Cray compiler wrappers')
family('craype')

setenv('CRAYPE_DIR', '@SITE@/cray/craype')
setenv('CRAYPE_VERSION', myModuleVersion())
prepend_path('PATH', '@SITE@/cray/craype/bin')
