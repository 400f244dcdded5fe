whatis("Description: A mock of a target of the Cray compiler wrappers")

local cpu_target = myModuleName():match('^craype%-(x86%-.*)')
if cpu_target then
    family('craype_cpu')
    setenv('CRAY_CPU_TARGET', cpu_target)
else
    family('craype_network')
    setenv('CRAYPE_NETWORK_TARGET', 'ofi')
    load('libfabric')
end
