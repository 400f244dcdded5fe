---@type Easyblock
return {
    description = 'Copies Java archives into the installation, where the module puts them in CLASSPATH.',
    parent = 'Binary',
}
