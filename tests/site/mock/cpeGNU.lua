whatis("Description: A mock of the site's own toolchain module, which eb-lite did not write")
family('cpeToolchain')

for _, module in ipairs { 'PrgEnv-gnu', 'craype-x86-trento', 'craype', 'cray-mpich/8.1.27', 'cray-libsci' } do
    if not isloaded(module) then
        load(module)
    end
end
setenv('EBROOTCPEGNU', '@SITE@/cray')
setenv('EBVERSIONCPEGNU', '23.09')
