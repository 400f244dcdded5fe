whatis('Description: A mock of a LUMI partition')
family('LUMI_partition')
add_property('lmod', 'sticky')

local partition, stack = myModuleVersion(), myFileName():match('/(LUMI/[^/]+)/partition/')
local target = ({ C = 'milan', G = 'trento', L = 'rome' })[partition]
setenv('LUMI_STACK_PARTITION', partition)

local function add_tree(tree)
    prepend_path('MODULEPATH', pathJoin(tree, 'container'))
    if partition == 'CrayEnv' then
        prepend_path('MODULEPATH', pathJoin(tree, 'CrayEnv'))
    elseif target or partition == 'common' then
        prepend_path('MODULEPATH', pathJoin(tree, stack, 'partition/common'))
    end
    if target then
        prepend_path('MODULEPATH', pathJoin(tree, stack, 'partition', partition))
    end
end

if target or mode() ~= 'spider' then
    prepend_path('MODULEPATH', '@SITE@/cray/modulefiles/core')
    add_tree('@SITE@/modules/easybuild')
    if user_modules() and isDir(user_modules()) then
        add_tree(user_modules())
    end
end
if target and mode() == 'load' then
    load('craype-x86-' .. target, 'craype-network-ofi', 'xpmem')
end
