-- As on LUMI, the partition module cannot load without a function from the site's SitePackage.lua.
local function user_modules()
    local prefix = os.getenv('EBU_USER_PREFIX') or os.getenv('HOME') .. '/EasyBuild'
    return prefix ~= '' and prefix .. '/modules' or nil
end

sandbox_registration { user_modules = user_modules }
