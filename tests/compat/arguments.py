"""Compares the arguments of the commands that eb-lite and EasyBuild show under -x -r, for all of foss.

Each argument that only one tool passes must be explained in arguments.tsv, and each row there must be used.
usage: arguments.py WORK_DIRECTORY
"""
import csv
import json
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

from workdir import ENVIRONMENT, UPSTREAM_EASYCONFIGS, WORK_DIRECTORY, write_file

TOOLCHAINS = ['foss-2023b.eb', 'foss-2025a.eb']
# EasyBuild's -x stops before the configure commands of these packages.
SOURCES = {'binutils': ['binutils'], 'GCCcore': ['gcc', 'gmp', 'mpfr', 'mpc', 'isl'], 'Python': ['Python']}
CONFIGURE = """#!/bin/sh
for word; do case $word in --prefix=*) mkdir -p "${word#*=}/lib"; esac; done
printf 'all: ; @:\\n.DEFAULT: ; @:\\n' >Makefile
"""
STEPS = ('configuring', 'building', 'testing', 'installing')
COMMON_OPTIONS = [
    '--prefix',
    WORK_DIRECTORY / 'prefix',
    '--buildpath',
    WORK_DIRECTORY / 'build',
    '--robot-paths',
    UPSTREAM_EASYCONFIGS,
    '--parallel',
    '2',
]
ENVIRONMENT.update(TMPDIR=str(WORK_DIRECTORY))


def capture_output(*command, check=True, **variables):
    return subprocess.run(
        command,
        env=ENVIRONMENT | variables,
        cwd=WORK_DIRECTORY,
        text=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if command[0] == 'eb' else None,
        check=check,
    ).stdout


def get_cached_output(name, compute):
    """Returns the result of `compute`, which is cached under `name` because EasyBuild is slow."""
    path = WORK_DIRECTORY / f'{name}.easybuild'
    if not path.exists():
        path.write_text(compute())
    return path.read_text()


def parse_arguments(command):
    command = re.sub(r'-j ?\d+', '', command)
    command = re.sub(
        r'(/<build directory>|\bNone\b|[^\s=\'"]*/build/[^/]+/[^/]+/[^/\s]+)(/([^/\s]+-|v)\d[^/\s]*)?', 'BUILD', command
    )
    command = re.sub(
        re.escape(str(WORK_DIRECTORY)) + r'[^\s=]*?/software/([^/]+)/[^/\s\'"]+',
        lambda match: '$EBROOT' + re.sub(r'\W', '', match[1].replace('-', 'MIN')).upper(),
        command,
    )
    return set(re.sub('["\']', '', command).split()) - {'&&', ';'}


def parse_commands(log, pattern):
    """Returns the arguments of each module's commands, by step."""
    steps_by_module = {}
    for module, text in re.findall(r'(?ms)^== building and installing (\S+)\.\.\.$(.*?)(?=^== building and |\Z)', log):
        steps = steps_by_module.setdefault(module, {step: set() for step in STEPS})
        for step, step_output in re.findall(
            r'(?ms)^(?:== )?([a-z][a-z ,]+)\.\.\.(?: \[DRY RUN\])?$(.*?)(?=^(?:== )?[a-z][a-z ,]+\.\.\.|\Z)', text
        ):
            for command in re.findall(pattern, step_output) if step in STEPS else []:
                steps[step] |= parse_arguments(command)
    return steps_by_module


def parse_dry_run(log):
    return parse_commands(log, r'(?s)running shell command "(.*?)"\n  \(in ')


def write_script(path, text):
    write_file(path, text)
    path.chmod(0o755)


def run_easybuild_on_mocks(package):
    """Returns the output of a real EasyBuild run with a mock source and mock modules."""
    directory = WORK_DIRECTORY / 'mocks' / package['module']
    name, version = package['module'].split('-')[0].split('/')
    for module in package['dependencies'] + package['builddependencies']:
        variable = re.sub(r'\W', '', module.split('/')[0].replace('-', 'MIN')).upper()
        for file in 'lib/libz.a', 'lib/libz.so', 'include/zlib.h':
            write_file(directory / 'software' / module / file, '')
        write_file(
            directory / f'modules/{module}.lua',
            f'setenv("EBROOT{variable}", "{directory}/software/{module}")\n'
            f'setenv("EBVERSION{variable}", "{re.split("[/-]", module)[1]}")\n',
        )
    write_script(
        directory / 'bin/gcc', '#!/bin/bash\nexec -a gcc /usr/bin/gcc-12 "$@"\n'
    )  # EasyBuild cannot read every build's version line
    sources = [f'{stem}-{version}' for stem in SOURCES[name]]
    for source in sources:
        write_script(directory / source / 'configure', CONFIGURE)
        write_script(directory / source / 'config.guess', '#!/bin/sh\necho x86_64-pc-linux-gnu\n')
        for file in 'setup.py', 'Modules/Setup', 'Lib/test/datetimetester.py':
            write_file(directory / source / file, '')
        with tarfile.open(directory / f'{source}.tar', 'w') as archive:
            archive.add(directory / source, source)
    recipe = directory / Path(package['recipe']).name
    write_file(
        recipe,
        Path(package['recipe']).read_text() + f'\nsources = {[source + ".tar" for source in sources]}\n'
        'patches = []\nchecksums = []\nexts_list = []\n' + 'withnvptx = withamdgcn = False\n' * (name == 'GCCcore'),
    )
    return capture_output(
        'eb',
        recipe,
        '--stop',
        'install',
        '--disable-rpath',
        '--ignore-osdeps',
        *COMMON_OPTIONS,
        check=False,
        MODULEPATH=str(directory / 'modules'),
        PATH=f'{directory}/bin:{os.environ["PATH"]}',
    )


def main():
    rows = list(csv.DictReader(open(Path(__file__).with_name('arguments.tsv')), delimiter='\t', quoting=csv.QUOTE_NONE))
    used_indexes, unexplained_count, equal_count, total_count = set(), 0, 0, 0
    for toolchain in TOOLCHAINS:
        actual = parse_dry_run(capture_output('eb-lite', toolchain, '-x', '-r', *COMMON_OPTIONS))
        expected = parse_dry_run(
            get_cached_output(
                toolchain, lambda: capture_output('eb', toolchain, '-x', '-r', '--disable-rpath', *COMMON_OPTIONS)
            )
        )
        for package in json.loads(capture_output('eb-lite', toolchain, '-D', '-r', '--json', *COMMON_OPTIONS)):
            if package['module'].split('/')[0] in SOURCES:
                expected |= parse_commands(
                    get_cached_output(Path(package['recipe']).name, lambda: run_easybuild_on_mocks(package)),
                    r'(?s)>> running shell command:\n(.*?)\n\t\[started at',
                )
                if package['module'].startswith('GCCcore/'):  # EasyBuild configures its last stage while building
                    steps = expected[package['module']]
                    steps['configuring'] |= steps['building'] - {'make'}
                    steps['building'] &= {'make'}
        assert actual.keys() == expected.keys(), actual.keys() ^ expected.keys()
        for module in actual:
            total_count += 1
            equal_count += actual[module] == expected[module]
            for step in STEPS:
                for side, one, other in ('eb-lite', actual, expected), ('EasyBuild', expected, actual):
                    unexplained_arguments = []
                    for argument in sorted(one[module][step] - other[module][step]):
                        reasons = [
                            index
                            for index, row in enumerate(rows)
                            if row['only in'] == side
                            and re.fullmatch(row['software'], module.split('/')[0])
                            and re.fullmatch(row['arguments'], argument, re.S)
                        ]
                        used_indexes.update(reasons)
                        unexplained_arguments += [] if reasons else [argument]
                    if unexplained_arguments:
                        print(f'{module}, {step}, only in {side}: {" ".join(unexplained_arguments)}')
                    unexplained_count += len(unexplained_arguments)
    unused_rows = [row for index, row in enumerate(rows) if index not in used_indexes]
    for row in unused_rows:
        print('unused row:', *row.values())
    print(
        f'arguments: {equal_count} of {total_count} packages have the same arguments; {unexplained_count} differences are unexplained'
    )
    sys.exit(bool(unexplained_count or unused_rows))


main()
