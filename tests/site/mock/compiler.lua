whatis("Description: A mock of a Cray compiler module. gcc is the host's, and cce has no compiler.")
family('compiler')

-- As on a Cray, MPI and LibSci appear only once a compiler is loaded.
prepend_path('MODULEPATH', '@SITE@/cray/modulefiles/' .. myModuleName())
if myModuleName() == 'gcc' then
    setenv('GCC_PATH', '@SITE@/cray/gcc')
    prepend_path('PATH', '@SITE@/cray/gcc/bin')
end
