whatis("Description: A mock of Cray MPICH: the host's MPICH")
family('mpi')

setenv('CRAY_MPICH_DIR', '@SITE@/cray/mpich')
setenv('CRAY_MPICH_VERSION', myModuleVersion())
prepend_path('CRAY_LD_LIBRARY_PATH', '@SITE@/cray/mpich/lib')
prepend_path('PE_PKGCONFIG_LIBS', 'mpich')

-- A Cray's Slurm supports its MPICH by default. Here the default is no MPI, so that OpenMPI must also set the type.
setenv('SLURM_MPI_TYPE', 'pmi2')
