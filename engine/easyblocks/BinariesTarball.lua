local files = require('lib.files')

---@param b Build
local function install(b)
    local bin = b.installdir .. '/bin/'
    b:mkdir(bin)
    for _, path in ipairs(b:glob('{*,.[!.]*}')) do
        if b.rehearsal or not files.is_directory(b, path) then
            b:copy(path, bin)
            b:run({ 'chmod', '+x', bin .. path:match('[^/]*$') })
        end
    end
end

---@type Easyblock
return {
    description = 'Installs the files at the top of the unpacked source as programs in `bin`.',
    parent = 'Tarball',
    steps = { install = install },
}
