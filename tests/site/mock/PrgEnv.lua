whatis('Description: A mock of a Cray programming environment')
family('PrgEnv')

local gnu = myModuleName() == 'PrgEnv-gnu'
setenv('PE_ENV', gnu and 'GNU' or 'CRAY')
load(gnu and 'gcc' or 'cce', 'craype', 'cray-dsmml', 'craype-network-ofi', 'cray-mpich', 'cray-libsci')
