whatis('Description: A mock of a LUMI software stack')
family('LUMI_SoftwareStack')
add_property('lmod', 'sticky')

prepend_path('MODULEPATH', '@SITE@/modules/SystemPartition/' .. myModuleFullName())
setenv('LUMI_MODULEPATH_ROOT', '@SITE@/modules')
setenv('LUMI_STACK_VERSION', myModuleVersion())
setenv('LUMI_STACK_CPE_VERSION', myModuleVersion())
load('partition/L')
