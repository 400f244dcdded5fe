"""Compares the modules, and their status marks, that eb-lite and EasyBuild list under -Dr.

usage: plans.py WORK_DIRECTORY [--easybuild-only] [CASE...]
"""
import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

from workdir import ENVIRONMENT, UPSTREAM_EASYCONFIGS, WORK_DIRECTORY, write_file

ROOT_COUNT = int(os.environ.get('PLANS_ROOTS', 1000))
LUMI = [Path(path, 'easybuild') for path in re.split(r'[:\s]+', os.environ.get('LUMI_REPOSITORIES', '')) if path]
ENVIRONMENT.update(
    LUMI_STACK_NAME='LUMI', LUMI_STACK_VERSION='24.03', LUMI_STACK_CPE_VERSION='24.03', LUMI_STACK_PARTITION='C'
)


def sample_recipes(directories, count):
    files = sorted(str(path) for directory in directories for path in directory.glob('?/*/*.eb'))
    random.Random(5).shuffle(files)
    return files[:count]


def parse_dry_run(text):
    return {f'[{mark}] {module}' for mark, module in re.findall(r'^ \* \[(.)\] .*? \(module: (.*?)\)', text, re.M)}


def get_easybuild_plans(case, roots, options):
    cache = WORK_DIRECTORY / f'{case}-{len(roots)}.json'
    if not cache.exists():
        write_file(WORK_DIRECTORY / f'{case}.roots', '\n'.join(roots))
        with open(WORK_DIRECTORY / f'{case}.log', 'w') as log, open(f'{cache}.new', 'w') as results:
            subprocess.run(
                [
                    sys.executable,
                    Path(__file__).with_name('plans_easybuild.py'),
                    WORK_DIRECTORY / f'{case}.roots',
                    '--tmpdir',
                    WORK_DIRECTORY / 'tmp',
                    *options,
                ],
                env=ENVIRONMENT,
                stdout=results,
                stderr=log,
                check=True,
            )
        os.rename(f'{cache}.new', cache)
    return [json.loads(line) for line in cache.read_text().splitlines()]


def create_upstream_case(count, *options, prefix='empty'):
    return (
        sample_recipes([UPSTREAM_EASYCONFIGS], count),
        ['--robot-paths', UPSTREAM_EASYCONFIGS, '--prefix', WORK_DIRECTORY / prefix, *options],
        [],
    )


def create_partly_installed_case(*options):
    """Writes empty modulefiles for half of the roots' dependencies, and returns a case that uses them."""
    results = get_easybuild_plans('flat', *CASES['flat']()[:2])[:100]
    modules = sorted({line[4:] for result in results for line in parse_dry_run(result.get('listing', ''))})
    for module in random.Random(5).sample(modules, len(modules) // 2):
        write_file(WORK_DIRECTORY / f'partly/modules/all/{module}.lua', '')
    return create_upstream_case(100, *options, prefix='partly')


def create_lumi_case():
    """LUMI generates the easyconfigs of its toolchains, so this case writes empty stubs for them."""
    directories = [path / 'easyconfigs' for path in LUMI]
    roots = sample_recipes(directories, 300)
    for root in sample_recipes(directories, None):
        for name, version in re.findall(r'-(cpe[A-Za-z]+)-(\d\d\.\d\d)', root):
            write_file(
                WORK_DIRECTORY / f'cpe/{name}-{version}.eb',
                f"easyblock = 'Toolchain'\nname = '{name}'\nversion = '{version}'\n"
                "homepage = 'none'\ndescription = 'A mock.'\ntoolchain = SYSTEM\nmoduleclass = 'toolchain'\n",
            )
    toolchains = [
        f'{path}/toolchains/{files}'
        for path in LUMI
        if (path / 'toolchains').is_dir()
        for files in ('*.py', 'compiler/*.py')
    ]
    easyblocks = [f'{path}/easyblocks/*/*.py' for path in LUMI if any(path.glob('easyblocks/*/*.py'))]
    return (
        roots,
        [
            '--robot-paths',
            ':'.join(map(str, [WORK_DIRECTORY / 'cpe', *directories])),
            '--prefix',
            WORK_DIRECTORY / 'empty',
        ],
        ['--include-toolchains', ','.join(toolchains), '--include-easyblocks', ','.join(easyblocks)],
    )


CASES = {
    'flat': lambda: create_upstream_case(ROOT_COUNT),
    'hierarchical': lambda: create_upstream_case(ROOT_COUNT, '--module-naming-scheme=HierarchicalMNS'),
    'minimal': lambda: create_upstream_case(100, '--minimal-toolchains'),
    'with-system': lambda: create_upstream_case(100, '--add-system-to-minimal-toolchains'),
    'filtered': lambda: create_upstream_case(
        100, '--filter-deps=zlib,ncurses=6.4,CMake=[3.24:3.27[,Perl=]5.36.0:],Bison=:3.8.2'
    ),
    'hidden': lambda: create_upstream_case(
        100, '--hide-deps=zlib,binutils,GCCcore,M4', '--hide-toolchains=GCCcore,gompi'
    ),
    'installed': create_partly_installed_case,
    'existing': lambda: create_partly_installed_case('--minimal-toolchains', '--use-existing-modules'),
    **({'lumi': create_lumi_case} if LUMI else {}),
}


def find_difference(result, options):
    process = subprocess.run(
        ['eb-lite', result['root'], '--dry-run', '--robot', *options],
        env=ENVIRONMENT,
        capture_output=True,
        text=True,
        check=False,
    )
    if process.returncode:
        return process.stderr.strip()
    actual, expected = parse_dry_run(process.stdout), parse_dry_run(result['listing'])
    if actual == expected and actual:
        return None
    return f'only in eb-lite: {sorted(actual - expected)[:5]}\nonly in EasyBuild: {sorted(expected - actual)[:5]}'


def compare_case(case):
    roots, options, easybuild_options = CASES[case]()
    results = get_easybuild_plans(case, roots, options + easybuild_options)
    if '--easybuild-only' in sys.argv:
        return True
    resolved = [result for result in results if 'listing' in result]
    for result in results:
        if 'error' in result:
            print(f"{case}: EasyBuild cannot resolve {Path(result['root']).name}: {result['error'][:200]!r}")
    match_count = 0
    for result in resolved:
        difference = find_difference(result, options)
        match_count += not difference
        if difference:
            print(f"{case}: DIFFERS {Path(result['root']).name}\n    " + difference.replace('\n', '\n    '), flush=True)
    print(
        f'{case}: {match_count} of {len(resolved)} plans agree; EasyBuild cannot resolve {len(results) - len(resolved)} more',
        flush=True,
    )
    return 0 < match_count == len(resolved)


sys.exit(
    not all(
        [
            compare_case(case)
            for case in [argument for argument in sys.argv[2:] if argument != '--easybuild-only'] or CASES
        ]
    )
)
