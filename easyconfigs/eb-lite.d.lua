---@meta
-- Recipes, for lua-language-server. This is the output of `eb-lite --lua-definitions`.

---Evaluates another recipe as the base of this one. The call must precede all assignments.
---@param recipe string the file name of the base recipe
---@param pins? table<string, any> parameters that keep these values while the base recipe is evaluated
function extends(recipe, pins) end

---Declares a build option that `--set` can override, and returns its value.
---@param name string
---@param declaration { default: boolean|string, help: string, values?: string[] }
---@return any
function option(name, declaration) end

---Makes the recipe follow EasyBuild's rules, as an upstream easyconfig does.
function easybuild_rules() end

---Marks `choices` as alternatives of which one is enough, for example among the paths of a sanity check.
---@param choices any[]
---@return any
function any_of(choices) end

---Marks `items` as the equivalent of a Python tuple.
---@param items any[]
---@return any
function tuple(items) end

---Returns a map that preserves the order of `entries`, a list of `{ key, value }` pairs.
---@param entries any[]
---@return any
function ordered(entries) end

---Represents an absent value in a table, which cannot contain nil.
---@type any
None = nil

---@class RunOptions
---@field parallel? boolean whether make may use the jobserver; the default is true in the build step
---@field capture? boolean return what the command prints
---@field hint? string for the error, if it fails

---@class BuildSource
---@field filename string
---@field path string the fetched file
---@field directory string where it was unpacked
---@field crate? string[] its entry in `crates`

---@class ModuleAdditions
---@field paths? table<string, string|string[]> to prepend to each variable; relative to the installation
---@field flat? string[] variables whose default directories are added only if they directly contain a file
---@field variables? table<string, string|table> a table is as in modextravars
---@field footer? string Lua for the end of the modulefile

---@class Build
---@field role 'package'|'component'|'extension'
---@field optarch string as --optarch gives it; may be empty
---@field lenient boolean the recipe follows EasyBuild's rules
---@field shortcuts boolean build accelerators may be used
---@field rehearsal boolean this is a dry run: nothing is run, read or written
---@field sources BuildSource[]
---@field extensions { name: string, version: string }[]
---@field succeeds fun(self: Build, command: string|string[], options?: RunOptions): boolean
---@field is_set fun(self: Build, parameter: string): boolean
---@field version_of fun(self: Build, name: string): string?
---@field require_eula fun(self: Build, name?: string)
---@field processor_has fun(self: Build, instruction_set: string): boolean
---@field option fun(self: Build, name: string): boolean|string
---@field refuse fun(self: Build, message: string, hint: string) stops a build before it starts; -x only warns
---@field name string
---@field version string
---@field installdir string
---@field builddir string
---@field start_dir string
---@field params table<string, any> the recipe's parameters, with their templates expanded
---@field run fun(self: Build, command: string|string[], options?: RunOptions): string
---@field glob fun(self: Build, pattern: string): string[]
---@field exists fun(self: Build, pattern: string): boolean
---@field copy fun(self: Build, pattern: string, target: string)
---@field remove fun(self: Build, pattern: string)
---@field read fun(self: Build, path: string): string
---@field write fun(self: Build, path: string, text: string, options?: { executable: boolean })
---@field edit fun(self: Build, path: string, pattern: string, replacement: string|function)
---@field mkdir fun(self: Build, path: string)
---@field symlink fun(self: Build, target: string, path: string)
---@field chdir fun(self: Build, path: string)
---@field setenv fun(self: Build, name: string, value: string?)
---@field getenv fun(self: Build, name: string): string?
---@field root fun(self: Build, name: string): string?
---@field expand fun(self: Build, text: string): string
---@field quote fun(self: Build, text: string): string
---@field matches fun(self: Build, text: string, expression: string): boolean
---@field notice fun(self: Build, text: string)
---@field fail fun(self: Build, message: string, hint?: string)
---@field jobs fun(self: Build): integer

---@class Parameter
---@field type string
---@field help string
---@field default? any
---@field per_pass? boolean a list has one item for each pass of the build
---@field as_written? boolean its templates are not expanded
---@field refused? string why a recipe that sets it cannot be built

---@class Easyblock
---@field description string
---@field parent? string the easyblock from which this one inherits parameters and steps
---@field parameters? table<string, Parameter>
---@field options? table<string, { default: boolean|string, help: string, values?: string[] }> for --set
---@field steps? table<string, fun(b: Build)> each may have a before_<step> and an after_<step>
---@field module? fun(b: Build): ModuleAdditions?
---@field needs_components? fun(b: Build): boolean is called after the install step; false skips the components
---@field is_installed? fun(b: Build): boolean is called for an extension under --skip
---@field installed_version? fun(b: Build): string? of an extension in b.installdir, from its metadata

---@class ToolchainEffect
---@field flags? string with a %s, the option takes a string to put there
---@field variables? table<string, string>

---@class ToolchainOption: ToolchainEffect
---@field name string
---@field help string
---@field default? boolean|string for a boolean option, it may be a condition, such as '$EBVERSIONX >=2'
---@field group? string of the options in a group, the last that is on wins
---@field only? string[] the variables that get the flags, if not those of all languages
---@field off? ToolchainEffect for when it is set to false
---@field generic? string of optarch: the flags for GENERIC
---@field module? string of optarch: the module to load instead of flags, with %s for the target

---@class Toolchain
---@field description string
---@field subtoolchains? string[] dependencies are looked for there too, and it inherits from them
---@field like? string inherits this toolchain's variables and options, but not its software
---@field family? string its name in --optarch=FAMILY:...
---@field compiler? string the module that adds its compiler level to MODULEPATH; the default is inherited, or itself
---@field mpi? string the module that adds its MPI level to MODULEPATH
---@field vendor_directories? string[] directories below these are not added to RPATH
---@field variables? table<string, string> $NAME is an inherited value, else one that the modules set
---@field options? ToolchainOption[]

-- Any step may have a before_<step> and an after_<step>.
---@class Hooks
---@field parse? fun(recipe: table<string, any>) reads and changes the parameters
---@field module? fun(b: Build, text: string): string? returns the modulefile's text
---@field [string] function

-- Easyblocks, toolchains and hooks see the constants of recipes.
---@type string
ARCH = ''

---@class RecipeSteps
---@field before_extract? fun(b: Build)
---@field extract? fun(b: Build)
---@field after_extract? fun(b: Build)
---@field before_patch? fun(b: Build)
---@field patch? fun(b: Build)
---@field after_patch? fun(b: Build)
---@field before_prepare? fun(b: Build)
---@field prepare? fun(b: Build)
---@field after_prepare? fun(b: Build)
---@field before_configure? fun(b: Build)
---@field configure? fun(b: Build)
---@field after_configure? fun(b: Build)
---@field before_build? fun(b: Build)
---@field build? fun(b: Build)
---@field after_build? fun(b: Build)
---@field before_test? fun(b: Build)
---@field test? fun(b: Build)
---@field after_test? fun(b: Build)
---@field before_install? fun(b: Build)
---@field install? fun(b: Build)
---@field after_install? fun(b: Build)
---@field before_extensions? fun(b: Build)
---@field extensions? fun(b: Build)
---@field after_extensions? fun(b: Build)
---@field before_postproc? fun(b: Build)
---@field postproc? fun(b: Build)
---@field after_postproc? fun(b: Build)
---@field before_sanitycheck? fun(b: Build)
---@field sanitycheck? fun(b: Build)
---@field after_sanitycheck? fun(b: Build)

---@class RecipeToolchain
---@field name? "GCC"|"GCCcore"|"cpeAMD"|"cpeAOCC"|"cpeCray"|"cpeGNU"|"foss"|"gfbf"|"gmpflf"|"gmpich"|"gmvapich"|"gomkl"|"gompi"|"iimkl"|"iimpi"|"intel"|"intel-compilers"|"iomkl"|"iompi"|"lfbf"|"lfoss"|"llvm-compilers"|"lmpflf"|"lmpich"|"lompi"|"nvidia-compilers"|"nvompi"|"system"|string
---@field version? string

---@class ToolchainOptions
---@field rpath? boolean|string Record where the libraries are. Every toolchain has it.
---@field defaultopt? boolean|string The default optimization level.
---@field opt? boolean|string A higher optimization level.
---@field lowopt? boolean|string A lower optimization level.
---@field noopt? boolean|string No optimization.
---@field vectorize? boolean|string Vectorize loops.
---@field openmp? boolean|string OpenMP.
---@field optarch? boolean|string Build for `--optarch`, else for the build host's processor. A string is taken instead of either.
---@field defaultprec? boolean|string Default floating-point behavior.
---@field loose? boolean|string Faster, less exact maths.
---@field veryloose? boolean|string The fastest maths.
---@field precise? boolean|string No fused operations.
---@field strict? boolean|string Maths exactly as written.
---@field unroll? boolean|string Unroll loops.
---@field verbose? boolean|string Show what the compiler runs.
---@field i8? boolean|string Fortran's integers have 8 bytes.
---@field r8? boolean|string Fortran's reals have 8 bytes.
---@field ieee? boolean|string IEEE comparisons.
---@field lto? boolean|string Optimise when linking.
---@field loop? boolean|string Reorder loops.
---@field f2c? boolean|string f2c's calling conventions.
---@field pic? boolean|string Position-independent code.
---@field debug? boolean|string Debugging symbols.
---@field shared? boolean|string Link shared libraries.
---@field static? boolean|string Link statically.
---@field cciscxx? boolean|string Compile C++ with the C compiler.
---@field cstd? boolean|string The C or C++ standard.
---@field extra_cflags? boolean|string More flags for C.
---@field extra_cxxflags? boolean|string More flags for C++.
---@field extra_fflags? boolean|string More flags for Fortran.
---@field extra_fcflags? boolean|string More flags in FCFLAGS alone.
---@field extra_f90flags? boolean|string More flags in F90FLAGS alone.
---@field usempi? boolean|string Put MPI's wrappers in CC, CXX and FC, and the compilers in CC_SEQ and so on.
---@field dynamic? boolean|string Let Cray's wrappers link shared libraries.
---@field oneapi_c_cxx? boolean|string False gives icc and icpc.
---@field oneapi_fortran? boolean|string False gives ifort.
---@field oneapi? boolean|string True gives the oneAPI compilers, and false Intel's classic ones.
---@field oneapi_wrappers? boolean|string False gives the classic wrappers, whichever compilers they run.
---@field lld_undefined_version? boolean|string Let a version script name symbols that do not exist, as GNU's linker does.
---@field no_unused_args? boolean|string No warning about arguments that go unused.
---@field no_int_conversion_error? boolean|string Mixing integers and pointers is only a warning.

---The name of the software. Required.
---@type string
name = nil

---The version of the software. Required.
---@type string
version = nil

---The toolchain to build with: `SYSTEM`, or `{ name = ..., version = ... }`. Required.
---@type RecipeToolchain
toolchain = nil

---The easyblock that builds the software. Required unless `steps` does the build.
---@type "BinariesTarball"|"Binary"|"BuildEnv"|"Bundle"|"CMakeMake"|"CMakeMakeCp"|"CMakeNinja"|"CMakePythonPackage"|"Cargo"|"CargoPythonBundle"|"CargoPythonPackage"|"CmdCp"|"ConfigureMake"|"ConfigureMakePythonPackage"|"EB_BLIS"|"EB_CMake"|"EB_DB"|"EB_FFTW"|"EB_FFTW_period_MPI"|"EB_FlexiBLAS"|"EB_GCC"|"EB_OpenBLAS"|"EB_OpenMPI"|"EB_OpenSSL"|"EB_OpenSSL_wrapper"|"EB_Perl"|"EB_Python"|"EB_ScaLAPACK"|"EB_binutils"|"EB_bzip2"|"EB_cURL"|"EB_flex"|"EB_freetype"|"EB_libxml2"|"GoPackage"|"JAR"|"MakeCp"|"MesonNinja"|"ModuleRC"|"PackedBinary"|"PerlBundle"|"PerlModule"|"PythonBundle"|"PythonPackage"|"RPackage"|"SCons"|"SystemCompiler"|"SystemCompilerGCC"|"Tarball"|"Toolchain"|"Waf"|string
easyblock = nil

---Text that precedes the version in the module name.
---@type string
versionprefix = nil

---Text that follows the version and the toolchain in the module name.
---@type string
versionsuffix = nil

---Values for the toolchain's options, such as `{ pic = true }`.
---@type ToolchainOptions
toolchainopts = nil

---A description of the software, for the module's help.
---@type string
description = nil

---The URL of the software's home page.
---@type string|string[]
homepage = nil

---Instructions for using the software, for the module's help.
---@type string
usage = nil

---Usage examples, for the module's help.
---@type string
examples = nil

---Instructions for citing the software, for the module's help.
---@type string
citing = nil

---The URLs of the software's documentation.
---@type string|string[]
docurls = nil

---The paths of installed documentation, relative to the installation directory.
---@type string|string[]
docpaths = nil

---The people who support the software at this site.
---@type string|string[]
site_contacts = nil

---The people who maintain the software.
---@type string|string[]
upstream_contacts = nil

---Lines for `module whatis`. They replace the description and the home page there.
---@type string|string[]
whatis = nil

---The license of the software, as an SPDX expression.
---@type string
license = nil

---Files to copy to `share/licenses/<name>/`: glob patterns in the source tree, or files in the recipe's directory. By default, the source tree's LICENSE*, LICENCE*, COPYING*, COPYRIGHT* and NOTICE* files are copied.
---@type string|string[]
license_files = nil

---The URLs of the license terms.
---@type string|string[]
software_license_urls = nil

---EasyBuild's name for the license, for the module's help.
---@type string
software_license = nil

---The license file, for an easyblock that needs one. No generic easyblock does.
---@type string|string[]
license_file = nil

---The license server, for an easyblock that needs one.
---@type string
license_server = nil

---The port of the license server, for an easyblock that needs one.
---@type string|integer
license_server_port = nil

---The license key, for an easyblock that needs one.
---@type string
key = nil

---The reason why the recipe should no longer be used. A build prints it.
---@type string|boolean
deprecated = nil

---The EasyBuild version that the recipe was written for. It is only informational.
---@type string
easybuild_version = nil

---EasyBuild's statistics of earlier builds. They are only informational.
---@type table
buildstats = nil

---The source files. Each is a file name, a URL, or a map with the keys `filename`, `download_filename`, `source_urls`, `extract_cmd`, `git_config` and `alt_location`.
---@type table|string
sources = nil

---The base URLs to download from, which are tried in order. For an entry `{ url, suffix }`, the file name is inserted between the two.
---
---The default is PyPI. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---
---The default is CRAN. (RPackage)
---@type string|table|string[]
source_urls = nil

---The patches to apply. Each is a file name, `{ file, level }`, `{ file, directory }`, or a map with the keys `name`, `level`, `sourcepath`, `copy`, `opts` and `alt_location`.
---@type table|string
patches = nil

---The checksums of the sources and then of the patches, either in that order or keyed by file name.
---@type table|string
checksums = nil

---Text that is printed when a source cannot be found.
---@type string
download_instructions = nil

---The repository owner in `GITHUB_SOURCE` and the related constants.
---@type string
github_account = nil

---The repository owner in `BITBUCKET_SOURCE` and the related constants.
---@type string
bitbucket_account = nil

---If false, the sources are copied into the build directory without being extracted.
---
---Unpack the sources first. (Binary, PackedBinary)
---@type boolean
extract_sources = nil

---Shell text to append to `tar xf FILE`, `unzip FILE` or the `extract_cmd`.
---@type string
unpack_options = nil

---The directory in which the build starts, relative to the directory of the first source.
---@type string
start_dir = nil

---Packages that are loaded both for the build and by the module. Each is `{ name, version[, suffix[, toolchain]] }` or `{ module, EXTERNAL_MODULE }`. The version may be a range.
---@type table
dependencies = nil

---Packages that are loaded only for the build. A list of such lists requests one build pass for each list.
---@type table
builddependencies = nil

---Dependencies whose modules are hidden.
---@type table
hiddendependencies = nil

---Packages or programs that the host must provide. A nested list specifies alternatives, of which one is enough.
---@type table
osdependencies = nil

---Entries of the form `{ name, version }`. The build is told that the host provides each of these packages.
---@type table
allow_system_deps = nil

---Shell text to put before the configure command.
---@type string|string[]
preconfigopts = nil

---Shell text to append to the configure command.
---@type string|string[]
configopts = nil

---Shell text to put before the build command.
---@type string|string[]
prebuildopts = nil

---Shell text to append to the build command.
---@type string|string[]
buildopts = nil

---Shell text to put before the test command.
---@type string|string[]
pretestopts = nil

---Shell text to append to the test command.
---@type string|string[]
testopts = nil

---Shell text to put before the install command.
---@type string|string[]
preinstallopts = nil

---Shell text to append to the install command.
---@type string|string[]
installopts = nil

---The target that runs the tests, or true for the easyblock's default target.
---
---The target that runs the tests. (EB_FlexiBLAS, EB_OpenMPI, EB_libxml2, PerlBundle, PerlModule)
---@type string|boolean
runtest = nil

---Options that configure may report as unrecognized. Any other unrecognized option is an error, unless the value is `warn` or `ignore`.
---@type string|string[]
unrecognized_configure_options = nil

---Packages to build into this installation, in order. Each is `{ name, version[, parameters] }`.
---@type table
components = nil

---The easyblock for the components that do not specify one.
---
---For the components. (CargoPythonBundle, PythonBundle)
---@type string
default_easyblock = nil

---Default parameters for every component.
---@type table
default_component_specs = nil

---The names of the components whose own sanity checks also run.
---@type string[]
sanity_check_components = nil

---If true, the sanity checks of all components also run.
---@type boolean
sanity_check_all_components = nil

---Extensions to add to the installation, in order. Each is `{ name, version[, parameters] }`. An entry that is only a name is checked but not installed.
---@type table
exts_list = nil

---The easyblock for the extensions that do not specify one.
---
---For the extensions. (CargoPythonBundle, EB_Perl, EB_Python, PerlBundle, PythonBundle)
---@type string
exts_defaultclass = nil

---A map from extension names to their easyblocks.
---@type table
exts_classmap = nil

---Default parameters for every extension.
---@type table
exts_default_options = nil

---A command that succeeds if an extension is installed, and the standard input for that command. Both may use `%(ext_name)s` and `%(ext_version)s`.
---
---The check command and its input, with `%(ext_name)s`, `%(ext_version)s` and `%(src)s`. (CMakePythonPackage, Cargo, ConfigureMakePythonPackage, EB_Perl, PerlBundle, PerlModule, PythonBundle, PythonPackage, RPackage, Tarball)
---@type string[]|table
exts_filter = nil

---If true, the recipe is always built as if `--skip` were given.
---@type boolean
skip = nil

---If true, a rebuild starts from a copy of the existing installation.
---@type boolean
keeppreviousinstall = nil

---If true, you accept the software's end-user license agreement.
---@type boolean
accept_eula = nil

---Shell commands to run after the install step.
---@type string|string[]
postinstallcmds = nil

---Patches to apply to the installation, after `postinstallcmds`.
---@type table
postinstallpatches = nil

---Messages to print after `postinstallcmds`.
---@type string|string[]
postinstallmsgs = nil

---A message to print before the build.
---@type string
build_info_msg = nil

---Glob patterns of installed scripts whose first line is set to `#!/usr/bin/env bash`.
---@type string|string[]
fix_bash_shebang_for = nil

---Glob patterns of installed scripts whose first line is set to `#!/usr/bin/env perl`.
---@type string|string[]
fix_perl_shebang_for = nil

---Glob patterns of installed scripts whose first line is set to `#!/usr/bin/env python`.
---
---By default, `bin/*`. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type string|string[]
fix_python_shebang_for = nil

---Files in the recipe's directory to install in `examples/`, with their templates expanded.
---@type string|string[]
example_scripts = nil

---Lua functions that replace or surround build steps. Each key is the name of a step, `before_<step>` or `after_<step>`.
---@type RecipeSteps
steps = nil

---The names of the steps to skip.
---@type string|string[]
skipsteps = nil

---The maximum number of parallel jobs that the build supports.
---@type integer|boolean|string
maxparallel = nil

---Equivalent to `maxparallel`. The value false means one job.
---@type integer|boolean|string
parallel = nil

---If true, the build has network access. The plan shows this.
---@type boolean
network = nil

---Environment variables that override the paths compiled into the software, each with its directory in the installation. They allow a binary cache entry to be relocated to a longer prefix.
---
---The default is `OPAL_PREFIX`. (EB_OpenMPI)
---@type table
prefix_variables = nil

---Glob patterns of libraries, such as `libcuda.so*`, that the linkage audit accepts.
---@type string|string[]
allowed_libraries = nil

---If true, the sources are extracted and built in the installation directory.
---@type boolean
buildininstalldir = nil

---If false, easyblocks copy the target of a symbolic link instead of the link.
---@type boolean
keepsymlinks = nil

---Environment variables to unset for the build.
---@type string[]
unwanted_env_vars = nil

---The compute capabilities of the NVIDIA GPUs to build for. `--cuda-compute-capabilities` takes precedence.
---@type string[]
cuda_compute_capabilities = nil

---The architectures of the AMD GPUs to build for. `--amdgcn-capabilities` takes precedence.
---@type string[]
amdgcn_capabilities = nil

---Under EasyBuild's rules, a missing library fails the linkage audit only for files that are directly in these directories.
---
---Empty by default, because the files are prebuilt. (Binary, Tarball)
---@type string[]
bin_lib_subdirs = nil

---Has no effect, because an old build directory is always removed.
---@type boolean
cleanupoldbuild = nil

---Has no effect, because an old installation is always kept until the new one is complete, and is then removed.
---@type boolean
cleanupoldinstall = nil

---The `files` and `dirs` that the installation must contain. `any_of { ... }` accepts any one of several paths.
---
---An empty installation passes. (Bundle)
---
---The default is the site-packages directory. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---
---The default is the main files of the package. (EB_BLIS, EB_CMake, EB_DB, EB_FFTW, EB_FFTW_period_MPI, EB_FlexiBLAS, EB_GCC, EB_OpenBLAS, EB_OpenMPI, EB_OpenSSL, EB_OpenSSL_wrapper, EB_Perl, EB_Python, EB_ScaLAPACK, EB_binutils, EB_bzip2, EB_cURL, EB_flex, EB_freetype, EB_libxml2)
---
---The default is the program. (GoPackage)
---@type table
sanity_check_paths = nil

---Shell commands that must succeed with the module loaded. A command can also be `{ program, options }`, or true for `%(namelower)s -h`.
---
---The default is a smoke test of the package. (EB_CMake, EB_DB, EB_Perl, EB_binutils, EB_bzip2, EB_cURL, EB_flex, EB_libxml2)
---
---The default runs the program with `--help`. (GoPackage)
---@type string|table|string[]
sanity_check_commands = nil

---If true, `sanity_check_paths` and `sanity_check_commands` add to the easyblock's checks instead of replacing them.
---@type boolean
enhance_sanity_check = nil

---Installed programs to run after the sanity check commands.
---@type table
tests = nil

---Has no effect, because the linkage audit checks that libraries are found, not how they are found.
---@type boolean
check_readelf_rpath = nil

---Has no effect, because there is no check of Fortran module files.
---@type boolean
skip_mod_files_sanity_check = nil

---Has no effect, because there is no check of GPU code.
---@type string[]
cuda_sanity_ignore_files = nil

---Has no effect, because a build has no network access for downloads.
---@type boolean
exts_download_dep_fail = nil

---The category under which the module is also listed.
---@type "base"|"ai"|"astro"|"bio"|"cae"|"chem"|"compiler"|"data"|"dataset"|"debugger"|"devel"|"geo"|"ide"|"lang"|"lib"|"math"|"mpi"|"numlib"|"perf"|"phys"|"quantum"|"system"|"toolchain"|"tools"|"vis"|string
moduleclass = nil

---A map from search path variables to the paths in the installation that the module prepends to them. A value can also be `{ paths = ..., delimiter = ..., prepend = ... }`.
---@type table
modextrapaths = nil

---Environment variables for the module to set. `$NAME` expands to the value of another variable. A value can also be `{ value = ..., pushenv = ..., resolve_env_vars = ... }`.
---@type table
modextravars = nil

---Shell aliases for the module to set.
---@type table
modaliases = nil

---A message to print when the module is loaded.
---@type string
modloadmsg = nil

---A message to print when the module is unloaded.
---@type string
modunloadmsg = nil

---Lua code to append to the modulefile.
---@type string
modluafooter = nil

---Ignored, because eb-lite writes modulefiles in Lua.
---@type string
modtclfooter = nil

---With `include_paths`, header directories are added to `C_INCLUDE_PATH` and the related variables instead of `CPATH`.
---@type string
module_search_path_headers = nil

---If false, the module loads its dependencies with `load` instead of `depends_on`. By default, the site's setting applies.
---@type boolean
module_depends_on = nil

---If true, unloading the module also unloads the dependencies that it loaded with `load`. By default, the site's setting applies.
---@type boolean
recursive_module_unload = nil

---Only true is supported: in a hierarchy, a compiler or MPI module always extends `MODULEPATH`.
---@type boolean
include_modpath_extensions = nil

---The Lmod family of the module. Only one module of a family can be loaded at a time.
---@type string
module_family = nil

---Modules that are excluded from the build environment, and that the module unloads.
---@type string|string[]
unload_modules = nil

---If true, the module is hidden from `module avail`.
---@type boolean
hidden = nil

---Has no effect, because `multi_deps` is not supported.
---@type boolean
multi_deps_load_default = nil

---The installer, instead of copying. (Binary)
---
---The command that runs Ninja. (CMakeNinja, MesonNinja)
---
---The install command. (ConfigureMake)
---@type string
install_cmd = nil

---Several installer commands. (Binary)
---@type string[]
install_cmds = nil

---Directories for PATH. The default is the root. (Binary)
---@type string|string[]
prepend_to_path = nil

---Point the installer at a staging directory, and copy from there. (Binary)
---@type boolean
staged_install = nil

---Set the toolchain's variables. (BuildEnv)
---@type boolean
build_env_vars = nil

---Has no effect: the linker wrapper needs no Python. (BuildEnv)
---@type string
python_executable = nil

---The dependency whose root the module exports as its own. (Bundle)
---@type string
altroot = nil

---The dependency whose version the module exports. (Bundle)
---@type string
altversion = nil

---Name the compilers by their full paths. (CMakeMake)
---@type boolean
abs_path_compilers = nil

---Let CMake find the host's Boost too. (CMakeMake)
---@type boolean
allow_system_boost = nil

---`BUILD_SHARED_LIBS`. (CMakeMake)
---@type boolean
build_shared_libs = nil

---`CMAKE_BUILD_TYPE`. The default is Debug with `noopt`, RelWithDebInfo with `debug`, else Release. (CMakeMake)
---
---For configure's `--build`. By default configure detects it. (ConfigureMake)
---
---Meson's build type. The default is the toolchain's level of optimization. (MesonNinja)
---@type string|boolean
build_type = nil

---A command other than CMake gets only `configopts`. (CMakeMake)
---
---The configure command. (ConfigureMake, EB_DB, EB_FFTW, EB_FFTW_period_MPI, EB_GCC, MesonNinja)
---@type string
configure_cmd = nil

---CMake's generator. (CMakeMake, CMakeNinja)
---@type string
generator = nil

---`CMAKE_INSTALL_LIBDIR`; false for none. (CMakeMake)
---@type string|boolean
install_libdir = nil

---Install in this directory of the installation. (CMakeMake)
---@type string
install_target_subdir = nil

---Build outside the source. A string says where in the build directory. (CMakeMake)
---
---Run Meson in a new directory. (MesonNinja)
---@type boolean|string
separate_build_dir = nil

---Where CMakeLists.txt is, relative to the start directory. (CMakeMake)
---@type string
srcdir = nil

---Patterns for the root, or `{ { patterns }, directory }`. There, `{ file, new_name }` renames. (CMakeMakeCp, MakeCp)
---@type table|string
files_to_copy = nil

---Has no effect: CMake always runs. (CMakeMakeCp)
---
---Run configure first. (MakeCp)
---@type boolean
with_configure = nil

---The command that runs Ninja. (CMakeNinja, MesonNinja)
---
---The build command. (ConfigureMake)
---@type string
build_cmd = nil

---Has no effect, as in EasyBuild; `separate_build_dir` says where. (CMakeNinja)
---
---The directory to give to Meson, instead of the start directory. (MesonNinja)
---@type string
build_dir = nil

---A command to run before pip, with `%(python)s`. Without pip, the target instead of `build`. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type string
buildcmd = nil

---Link with `$CC`, not Python's own compiler. The default is true if Python is a dependency. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type boolean
check_ldshared = nil

---Click programs whose completion the module sets up. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type string[]
click_autocomplete_bins = nil

---Fail if a dependency is downloaded. The default is true unless pip is to install them. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type boolean
download_dep_fail = nil

---What pip installs, instead of the start directory or the wheel. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type string
install_src = nil

---Without pip, the target that installs. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type string
install_target = nil

---The maximum major version. The default is the minimum. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type integer|string
max_py_majver = nil

---The maximum minor version. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type integer|string
max_py_minver = nil

---The name that the sanity check loads. False disables the check. (CMakePythonPackage, Cargo, ConfigureMakePythonPackage, EB_Perl, PerlBundle, PerlModule, PythonBundle, PythonPackage, RPackage, Tarball)
---
---The name for `go mod init`, if the source has no go.mod. (GoPackage)
---@type string|string[]|boolean
modulename = nil

---A table with `modulename`, as EasyBuild uses outside an extension. (CMakePythonPackage, Cargo, ConfigureMakePythonPackage, EB_Perl, PerlBundle, PerlModule, PythonBundle, PythonPackage, RPackage, Tarball)
---@type table
options = nil

---Pass `--ignore-installed`. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type boolean
pip_ignore_installed = nil

---Pass `--no-build-isolation`. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type boolean
pip_no_build_isolation = nil

---Pass `--no-index`. The default is true unless the recipe allows downloads. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type boolean
pip_no_index = nil

---Pass `--verbose`. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type boolean
pip_verbose = nil

---The minimum major version of a Python from the host. The default is 3. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type integer|string
req_py_majver = nil

---The minimum minor version. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type integer|string
req_py_minver = nil

---Fail if `pip list` has another name or version. The default is a notice. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type boolean
sanity_check_pip_list = nil

---Run `pip check`, and reject the version 0.0.0. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type boolean
sanity_pip_check = nil

---Run the tests in a temporary installation. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type boolean|string
testinstall = nil

---False gives pip the source as it is. The default is false for a wheel. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---
---R installs from the unpacked source either way. (RPackage)
---@type boolean
unpack_sources = nil

---The packages that may have the version 0.0.0. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type string[]
unversioned_packages = nil

---False runs `setup.py build` and `setup.py install`. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type boolean
use_pip = nil

---Pass `--editable`. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type boolean
use_pip_editable = nil

---The extras to install, separated by commas. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type string
use_pip_extras = nil

---Omit `--no-deps`. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type boolean
use_pip_for_deps = nil

---The source is a requirements file. (CMakePythonPackage, ConfigureMakePythonPackage, PythonBundle, PythonPackage)
---@type boolean
use_pip_requirement = nil

---`{ name, version }`, or `{ name, version, git URL, commit }`. (Cargo, CargoPythonBundle, CargoPythonPackage)
---@type table
crates = nil

---Build and run the tests of a Cargo package. (Cargo, CargoPythonBundle, CargoPythonPackage)
---@type boolean
enable_tests = nil

---`fat`, `thin` or `off`, instead of the profile's own. (Cargo, CargoPythonBundle, CargoPythonPackage)
---@type string
lto = nil

---False, with `network = true`, lets cargo download. (Cargo, CargoPythonBundle, CargoPythonPackage)
---@type boolean
offline = nil

---`{ expression, command }`: the first whose regular expression, in Python's syntax, matches the start of a source's name. `%(source)s` is its path, and `%(target)s` its stem. (CmdCp)
---@type table
cmds_map = nil

---The targets to build, in order. (ConfigureMake)
---@type string|string[]
build_cmd_targets = nil

---A prefix for `configure_cmd`. (ConfigureMake)
---@type string
configure_cmd_prefix = nil

---Pass no prefix option. (ConfigureMake)
---@type boolean
configure_without_installdir = nil

---The value for `--host`. (ConfigureMake)
---@type string|boolean
host_type = nil

---Goes before the install directory. (ConfigureMake)
---
---Instead of `PREFIX` or `--prefix`. (PerlBundle, PerlModule)
---@type string
prefix_opt = nil

---Keep configure from testing tar. (ConfigureMake)
---@type boolean
tar_config_opts = nil

---The test command, instead of `make`. (ConfigureMake)
---@type string
test_cmd = nil

---One of BLIS's configurations. (EB_BLIS)
---@type string
cpu_architecture = nil

---The C interface of BLAS. (EB_BLIS)
---@type boolean
enable_cblas = nil

---A shared library too. (EB_BLIS)
---@type boolean
enable_shared = nil

---For `--enable-threading`. (EB_BLIS)
---@type string
threading_implementation = nil

---For the cURL in its source. (EB_CMake)
---@type boolean
use_openssl = nil

---Use the vector instructions that this processor has. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
auto_detect_cpu_features = nil

---Pass `--enable-altivec`. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
use_altivec = nil

---Pass `--enable-neon`. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
use_asimd = nil

---Pass `--enable-avx`. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
use_avx = nil

---Pass `--enable-avx2`. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
use_avx2 = nil

---Pass `--enable-avx512`. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
use_avx512 = nil

---Pass `--enable-avx-128-fma`. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
use_fma4 = nil

---Pass `--enable-neon`. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
use_neon = nil

---Pass `--enable-sse`. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
use_sse = nil

---Pass `--enable-sse2`. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
use_sse2 = nil

---Pass `--enable-sve`. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
use_sve = nil

---Pass `--enable-vsx`. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
use_vsx = nil

---Build libfftw3. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
with_double_prec = nil

---Build libfftw3l. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
with_long_double_prec = nil

---Build the MPI libraries, if the toolchain has MPI. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
with_mpi = nil

---Build the OpenMP libraries. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
with_openmp = nil

---Build libfftw3q. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
with_quad_prec = nil

---Also build shared libraries. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
with_shared = nil

---Build libfftw3f. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
with_single_prec = nil

---Build the libraries for POSIX threads. (EB_FFTW, EB_FFTW_period_MPI)
---@type boolean
with_threads = nil

---The default is OpenBLAS and BLIS, if they are dependencies. (EB_FlexiBLAS)
---@type string[]
backends = nil

---Also take the host's BLAS libraries. (EB_FlexiBLAS)
---@type boolean
blas_auto_detect = nil

---LAPACK too. (EB_FlexiBLAS)
---@type boolean
enable_lapack = nil

---The default is the first backend. (EB_FlexiBLAS)
---@type string
flexiblas_default = nil

---Has no effect: the compiler runs on any processor of the architecture. (EB_GCC)
---@type boolean
generic = nil

---By default GCC selects them. (EB_GCC)
---@type string[]
languages = nil

---Also compile for 32 bits. (EB_GCC)
---@type boolean
multilib = nil

---Use gold. The default is true before GCC 11.3. (EB_GCC)
---@type boolean
use_gold_linker = nil

---Offload to AMD's GPUs, with the same restriction. (EB_GCC)
---@type boolean
withamdgcn = nil

---Build isl, for the Graphite loop optimizer. (EB_GCC)
---@type boolean
withisl = nil

---Install libiberty too. (EB_GCC)
---@type boolean
withlibiberty = nil

---Link-time optimization. (EB_GCC)
---@type boolean
withlto = nil

---Offload to NVIDIA's GPUs. A build then needs the option `offload=false`. (EB_GCC)
---@type boolean
withnvptx = nil

---The libraries for 64-bit integers too. (EB_OpenBLAS)
---@type boolean
enable_ilp64 = nil

---The name suffix of the ILP64 library. (EB_OpenBLAS)
---@type string
ilp64_lib_suffix = nil

---The suffix of the renamed ILP64 symbols. (EB_OpenBLAS)
---@type string
ilp64_symbol_suffix = nil

---The numerical error limit. (EB_OpenBLAS)
---@type integer
max_failing_lapack_tests_num_errors = nil

---The limit of other errors. (EB_OpenBLAS)
---@type integer
max_failing_lapack_tests_other_errors = nil

---The default is the build host's core count. (EB_OpenBLAS)
---@type integer
max_num_threads = nil

---Run LAPACK's tests too. (EB_OpenBLAS)
---@type boolean
run_lapack_tests = nil

---The directory of certificates to trust. The default is the host's. (EB_OpenSSL)
---@type string
ssl_certificates = nil

---The minimum version of the host's OpenSSL. (EB_OpenSSL_wrapper)
---@type string
minimum_openssl_version = nil

---False always builds the component. (EB_OpenSSL_wrapper)
---@type boolean
wrap_system_openssl = nil

---Interpreter threads. (EB_Perl)
---@type boolean
use_perl_threads = nil

---It also finds packages below the directories in `EBPYTHONPREFIXES`. (EB_Python)
---@type boolean
ebpythonprefixes = nil

---Install the pip that comes with it. (EB_Python)
---@type boolean
install_pip = nil

---Profile-guided optimization. (EB_Python)
---@type boolean
optimized = nil

---Has no effect: it is for modules that do not set `LD_LIBRARY_PATH`. (EB_Python)
---@type string
patch_ctypes_ld_library_path = nil

---Link-time optimization. The default is true with GCC 8 or later. (EB_Python)
---@type boolean
use_lto = nil

---Install libiberty too. (EB_binutils)
---@type boolean
install_libiberty = nil

---Link the host's libdebuginfod. (EB_binutils)
---@type boolean
use_debuginfod = nil

---Build libbz2.so too. (EB_bzip2)
---@type boolean
with_shared_libs = nil

---`{ module, version }`, for `go get`. (GoPackage)
---@type table
forced_deps = nil

---Another name for `build_type`. (MesonNinja)
---@type string
buildtype = nil

---Compile without assertions. (MesonNinja)
---@type boolean
ndebug = nil

---The target's version must start with this one. (ModuleRC)
---@type boolean
check_version = nil

---Write an alias instead of a modulefile. (ModuleRC)
---@type boolean
module_alias = nil

---The library, relative to the installation. (RPackage)
---@type string
exts_subdir = nil

---Goes before the install directory. (SCons)
---@type string|boolean
prefix_arg = nil

---The compiler. The default is the name in lower case. (SystemCompiler)
---
---The compiler. (SystemCompilerGCC)
---@type string
compiler_cmd = nil

---Has no effect: the module adds the compiler's directories, unless they are system directories. (SystemCompiler)
---@type boolean
generate_standalone_module = nil

---`subdir` puts it under `%(namelower)s`. (Tarball)
---@type string
install_type = nil

---A shell command to run first, after `preinstallopts`. (Tarball)
---@type string
preinstall_cmd = nil

SYSTEM = {}
OS_NAME = ''
OS_VERSION = ''
SYS_PYTHON_VERSION = ''
GCC = "LicenseGCC"
GCCOld = "LicenseGCCOld"
GPLv2 = "LicenseGPLv2"
GPLv3 = "LicenseGPLv3"
Libpng = "LicenseLibpng"
Unknown = "LicenseUnknown"
VeryRestrictive = "LicenseVeryRestrictive"
OS_PKG_IBVERBS_DEV = {}
OS_PKG_OPENSSL_DEV = {}
OS_PKG_OPENSSL_LIB = {}
OS_PKG_PAM_DEV = {}
EXTERNAL_MODULE = "EXTERNAL_MODULE"
SHLIB_EXT = "so"
OS_TYPE = "Linux"
MODULE_LOAD_ENV_HEADERS = "CPP_HEADERS"
OS_PKG_OPENSSL_BIN = "openssl"
GOOGLECODE_SOURCE = "http://%(namelower)s.googlecode.com/files"
APACHE_SOURCE = "https://archive.apache.org/dist/%(namelower)s"
BITBUCKET_DOWNLOADS = "https://bitbucket.org/%(bitbucket_account)s/%(namelower)s/downloads"
BITBUCKET_SOURCE = "https://bitbucket.org/%(bitbucket_account)s/%(namelower)s/get"
CRAN_SOURCE = "https://cran.r-project.org/src/contrib"
FTPGNOME_SOURCE = "https://ftp.gnome.org/pub/GNOME/sources/%(namelower)s/%(version_major_minor)s"
GITHUB_LOWER_RELEASE = "https://github.com/%(github_account)s/%(namelower)s/releases/download/v%(version)s"
GITHUB_LOWER_SOURCE = "https://github.com/%(github_account)s/%(namelower)s/archive"
GITHUB_RELEASE = "https://github.com/%(github_account)s/%(name)s/releases/download/v%(version)s"
GITHUB_SOURCE = "https://github.com/%(github_account)s/%(name)s/archive"
GNU_FTP_SOURCE = "https://ftp.gnu.org/gnu/%(namelower)s"
GNU_SAVANNAH_SOURCE = "https://download-mirror.savannah.gnu.org/releases/%(namelower)s"
GNU_SOURCE = "https://ftpmirror.gnu.org/gnu/%(namelower)s"
LAUNCHPAD_SOURCE = "https://launchpad.net/%(namelower)s/%(version_major_minor)s.x/%(version)s/+download/"
PYPI_LOWER_SOURCE = "https://pypi.python.org/packages/source/%(nameletterlower)s/%(namelower)s"
PYPI_SOURCE = "https://pypi.python.org/packages/source/%(nameletter)s/%(name)s"
R_SOURCE = "https://cran.r-project.org/src/base/R-%(version_major)s"
SOURCEFORGE_SOURCE = "https://download.sourceforge.net/%(namelower)s"
XORG_DATA_SOURCE = "https://xorg.freedesktop.org/archive/individual/data/"
XORG_LIB_SOURCE = "https://xorg.freedesktop.org/archive/individual/lib/"
XORG_PROTO_SOURCE = "https://xorg.freedesktop.org/archive/individual/proto/"
XORG_UTIL_SOURCE = "https://xorg.freedesktop.org/archive/individual/util/"
XORG_XCB_SOURCE = "https://xorg.freedesktop.org/archive/individual/xcb/"
SOURCE_TAR_GZ = "%(name)s-%(version)s.tar.gz"
SOURCE_TAR_XZ = "%(name)s-%(version)s.tar.xz"
SOURCE_TAR_BZ2 = "%(name)s-%(version)s.tar.bz2"
SOURCE_TAR_Z = "%(name)s-%(version)s.tar.Z"
SOURCE_TAR = "%(name)s-%(version)s.tar"
SOURCE_TGZ = "%(name)s-%(version)s.tgz"
SOURCE_TXZ = "%(name)s-%(version)s.txz"
SOURCE_TBZ2 = "%(name)s-%(version)s.tbz2"
SOURCE_TB2 = "%(name)s-%(version)s.tb2"
SOURCE_GTGZ = "%(name)s-%(version)s.gtgz"
SOURCE_ZIP = "%(name)s-%(version)s.zip"
SOURCE_XZ = "%(name)s-%(version)s.xz"
SOURCE_WHL = "%(name)s-%(version)s-py2.py3-none-any.whl"
SOURCE_PY2_WHL = "%(name)s-%(version)s-py2-none-any.whl"
SOURCE_PY3_WHL = "%(name)s-%(version)s-py3-none-any.whl"
SOURCELOWER_TAR_GZ = "%(namelower)s-%(version)s.tar.gz"
SOURCELOWER_TAR_XZ = "%(namelower)s-%(version)s.tar.xz"
SOURCELOWER_TAR_BZ2 = "%(namelower)s-%(version)s.tar.bz2"
SOURCELOWER_TAR_Z = "%(namelower)s-%(version)s.tar.Z"
SOURCELOWER_TAR = "%(namelower)s-%(version)s.tar"
SOURCELOWER_TGZ = "%(namelower)s-%(version)s.tgz"
SOURCELOWER_TXZ = "%(namelower)s-%(version)s.txz"
SOURCELOWER_TBZ2 = "%(namelower)s-%(version)s.tbz2"
SOURCELOWER_TB2 = "%(namelower)s-%(version)s.tb2"
SOURCELOWER_GTGZ = "%(namelower)s-%(version)s.gtgz"
SOURCELOWER_ZIP = "%(namelower)s-%(version)s.zip"
SOURCELOWER_XZ = "%(namelower)s-%(version)s.xz"
SOURCELOWER_WHL = "%(namelower)s-%(version)s-py2.py3-none-any.whl"
SOURCELOWER_PY2_WHL = "%(namelower)s-%(version)s-py2-none-any.whl"
SOURCELOWER_PY3_WHL = "%(namelower)s-%(version)s-py3-none-any.whl"
VERSION_TAR_GZ = "%(version)s.tar.gz"
VERSION_TAR_XZ = "%(version)s.tar.xz"
VERSION_TAR_BZ2 = "%(version)s.tar.bz2"
VERSION_TAR_Z = "%(version)s.tar.Z"
VERSION_TAR = "%(version)s.tar"
VERSION_TGZ = "%(version)s.tgz"
VERSION_TXZ = "%(version)s.txz"
VERSION_TBZ2 = "%(version)s.tbz2"
VERSION_TB2 = "%(version)s.tb2"
VERSION_GTGZ = "%(version)s.gtgz"
VERSION_ZIP = "%(version)s.zip"
VERSION_XZ = "%(version)s.xz"
VERSION_WHL = "%(version)s-py2.py3-none-any.whl"
VERSION_PY2_WHL = "%(version)s-py2-none-any.whl"
VERSION_PY3_WHL = "%(version)s-py3-none-any.whl"
V_VERSION_TAR_GZ = "v%(version)s.tar.gz"
V_VERSION_TAR_XZ = "v%(version)s.tar.xz"
V_VERSION_TAR_BZ2 = "v%(version)s.tar.bz2"
V_VERSION_TAR_Z = "v%(version)s.tar.Z"
V_VERSION_TAR = "v%(version)s.tar"
V_VERSION_TGZ = "v%(version)s.tgz"
V_VERSION_TXZ = "v%(version)s.txz"
V_VERSION_TBZ2 = "v%(version)s.tbz2"
V_VERSION_TB2 = "v%(version)s.tb2"
V_VERSION_GTGZ = "v%(version)s.gtgz"
V_VERSION_ZIP = "v%(version)s.zip"
V_VERSION_XZ = "v%(version)s.xz"
V_VERSION_WHL = "v%(version)s-py2.py3-none-any.whl"
V_VERSION_PY2_WHL = "v%(version)s-py2-none-any.whl"
V_VERSION_PY3_WHL = "v%(version)s-py3-none-any.whl"
