help('eb-lite builds software from recipes, and writes Lmod modules for it. Start with: eb-lite --help')
whatis('Description: A package recipe engine for HPC')

local root = myFileName():match('^(.*)/modules/')
prepend_path('PATH', pathJoin(root, isDir(pathJoin(root, 'bin')) and 'bin' or 'build'))
prepend_path('LMOD_RC', pathJoin(root, 'engine/module/spider/lmodrc.lua'))
