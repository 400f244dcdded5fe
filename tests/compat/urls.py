"""Compares the URLs that EasyBuild and eb-lite would try for each file, and prints where they differ.

eb-lite must try all of EasyBuild's URLs, and the same one first. It may try more. urls.tsv lists the
recipes that are known to differ.
"""
import collections
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from workdir import ENVIRONMENT, UPSTREAM_EASYCONFIGS, WORK_DIRECTORY, write_file

BATCH_SIZE = 100
MIN_AGREEING_SHARE = 0.9  # with less, the comparison itself is broken
MISSING_EASYBLOCK_STATUS = 6
SOURCE_MIRROR = 'https://sources.easybuild.io/'
CRATE_REGISTRY = 'https://crates.io/'
PYPI_INDEX = 'https://pypi.org/simple/'
SITES = [Path(checkout, 'easybuild') for checkout in os.environ['LUMI_REPOSITORIES'].split()]
COMMON_OPTIONS = ['--prefix', WORK_DIRECTORY / 'prefix', '--external-modules-metadata', WORK_DIRECTORY / 'metadata.cfg']
KNOWN_DIFFERENCES = [line.split('\t')[0] for line in Path(__file__).with_suffix('.tsv').read_text().splitlines()[1:]]


def list_site_options():
    """LUMI's recipes need its toolchains and easyblocks."""
    options = []
    for name, patterns in {'toolchains': ['*.py', 'compiler/*.py'], 'easyblocks': ['?/*.py', 'generic/*.py']}.items():
        files = [str(file) for site in SITES for pattern in patterns for file in (site / name).glob(pattern)]
        if files:
            options.append('--include-%s=%s' % (name, ','.join(files)))
    return options


def query_easybuild(paths, directory):
    options = [*COMMON_OPTIONS, '--accept-eula-for=.*', '--robot-paths', '%s:%s' % (directory, UPSTREAM_EASYCONFIGS)]
    if directory != UPSTREAM_EASYCONFIGS:
        options += list_site_options()
    cache = WORK_DIRECTORY / (directory.parts[-3] + '.json')
    results = json.loads(cache.read_text()) if cache.exists() else {}
    new_paths = [path for path in paths if not isinstance(results.get(path), dict)]
    script = Path(__file__).with_name('urls_easybuild.py')
    process = subprocess.run(
        [sys.executable, '-W', 'ignore', script, *options],
        input='\n'.join(new_paths),
        env={'USER': 'user', **ENVIRONMENT},
        capture_output=True,
        text=True,
        check=False,
    )
    if process.returncode:
        sys.exit(process.stderr)
    results.update(json.loads(text) for text in re.findall(r'^RESULT (.*)', process.stdout, re.M))
    cache.write_text(json.dumps(results))
    return results


def run_eb_lite(*arguments):
    return subprocess.run(
        ['eb-lite', *COMMON_OPTIONS, *arguments], env=ENVIRONMENT, capture_output=True, text=True, check=False
    )


def parse_dry_run(lines):
    urls_by_filename = {}
    for line in lines[1:]:
        if not line.startswith('    from '):
            urls = urls_by_filename.setdefault(os.path.basename(line.strip()), [])
        else:
            urls.append(line.removeprefix('    from '))
    return urls_by_filename


def query_eb_lite(paths):
    """Returns the URLs by file name, or an error message, for each path. A batch that fails is bisected."""
    process = run_eb_lite('-x', '--fetch', '--json', *paths)
    if len(paths) == 1:
        return {
            paths[0]: process.stderr if process.returncode else parse_dry_run(json.loads(process.stdout)[0]['lines'])
        }
    if not process.returncode:
        by_name = {
            package['module'].replace('/.', '-').replace('/', '-'): package['lines']
            for package in json.loads(process.stdout)
        }
        if len(by_name) == len(paths) and all(Path(path).stem in by_name for path in paths):
            return {path: parse_dry_run(by_name[Path(path).stem]) for path in paths}
    middle = len(paths) // 2
    return query_eb_lite(paths[:middle]) | query_eb_lite(paths[middle:])


def normalize_url(url):
    """Drops doubled slashes, the user name, and the .git that a clone may add."""
    return re.sub(r'(?<!:)/+', '/', re.sub(r'(^|(?<=://))[^/@]*@', '', url.strip())).removesuffix('.git')


def compare_file(expected_urls, actual_urls, has_checksum):
    if expected_urls[0].startswith(CRATE_REGISTRY):  # EasyBuild also looks for a crate under its package's URLs
        expected_urls = [url for url in expected_urls if url.startswith((CRATE_REGISTRY, SOURCE_MIRROR))]
    expected = [normalize_url(url) for url in expected_urls if has_checksum or not url.startswith(SOURCE_MIRROR)]
    actual = [normalize_url(url) for url in actual_urls if not url.startswith(PYPI_INDEX)]
    if expected and expected[:1] != actual[:1]:
        return 'the first URL is %s, but in eb-lite it is %s' % (expected[0], actual[0] if actual else 'missing')
    for url in expected:
        if url not in actual:
            return 'eb-lite does not try ' + url
    if any('pypi.python.org/packages/source/' in url for url in expected) and len(actual) == len(actual_urls):
        return "eb-lite does not query PyPI's index"
    if not has_checksum and any(url.startswith(SOURCE_MIRROR) for url in actual):
        return 'eb-lite tries the mirror without a checksum'
    return None


def compare_recipe(expected, actual):
    if isinstance(actual, str):
        return [actual.strip()]
    differences = {
        filename: compare_file(urls, actual.get(filename, []), filename not in expected['without_checksum'])
        for filename, urls in expected['urls'].items()
    }
    return ['%s: %s' % (filename, difference) for filename, difference in differences.items() if difference]


def compare_checkout(directory):
    """Returns whether no recipe has an unexplained difference."""
    paths = sorted(str(path) for path in directory.rglob('*.eb') if '__archive__' not in path.parts)
    expected_by_path = query_easybuild(paths, directory)
    counts = collections.Counter()
    for first in range(0, len(paths), BATCH_SIZE):
        for path, actual in query_eb_lite(paths[first : first + BATCH_SIZE]).items():
            expected = expected_by_path[path]
            if isinstance(expected, str):
                print('%s: not compared: %.150s' % (os.path.basename(path), expected.splitlines()[0]))
                counts['fail in EasyBuild'] += 1
                continue
            differences = compare_recipe(expected, actual)
            if not differences:
                counts['agree'] += 1
                counts['files'] += len(expected['urls'])
            elif any(re.fullmatch(pattern, Path(path).stem) for pattern in KNOWN_DIFFERENCES):
                counts['known'] += 1
            elif run_eb_lite('--check', path).returncode == MISSING_EASYBLOCK_STATUS:
                counts['missing easyblock'] += 1
            else:
                counts['differ'] += 1
                print('%s: %s' % (os.path.basename(path), differences[0]))
    print(
        '%s: of %d recipes, %d agree on %d files; %d differ because of a missing easyblock, %d as urls.tsv says, '
        'and %d otherwise; %d fail in EasyBuild'
        % (
            directory.parts[-3],
            len(paths),
            counts['agree'],
            counts['files'],
            counts['missing easyblock'],
            counts['known'],
            counts['differ'],
            counts['fail in EasyBuild'],
        )
    )
    return counts['differ'] == 0 and counts['agree'] >= MIN_AGREEING_SHARE * len(paths)


write_file(
    WORK_DIRECTORY / 'metadata.cfg',
    '[cray-python]\nname = Python\nversion = 3.11.7\n[cray-R]\nname = R\nversion = 4.3.2\n',
)
directories = [UPSTREAM_EASYCONFIGS] + [site / 'easyconfigs' for site in SITES]
sys.exit(not all([compare_checkout(directory) for directory in directories]))
