"""Usage: urls_easybuild.py EASYBUILD_OPTION... <PATHS

Prints a line of JSON for each easyconfig: the URLs that EasyBuild would try for each of its files.

EasyBuild's own easyblocks and fetch code run. Its download function is a mock that records the URL and fails.
"""
import itertools
import json
import os
import sys

from easybuild.tools.options import set_up_configuration

set_up_configuration(args=['--output-style', 'no_color', *sys.argv[1:]], silent=True)

from easybuild.base import fancylogger
from easybuild.easyblocks.generic.configuremake import ConfigureMake
from easybuild.framework import easyblock
from easybuild.framework.easyconfig import easyconfig

requested_urls = []
urls_by_filename = {}
tolerated_failures = set()
obtain_file = easyblock.EasyBlock.obtain_file_raise_on_failure


class FetchError(Exception):
    """Replaces EasyBuildError, which inspects the stack for each instance."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments)


def record_download(filename, url, path):
    requested_urls.append(url)


def record_clone(filename, target_directory, git_config):
    requested_urls.append('%s/%s' % (git_config['url'].rstrip('/'), git_config['repo_name']))


def record_file(block, filename, **options):
    if filename == easyblock.CHECKSUMS_JSON:
        return None
    requested_urls.clear()
    try:
        obtain_file(block, filename, **{**options, 'download_instructions': ''})
    except FetchError:
        pass
    name = os.path.basename(filename)
    if name in tolerated_failures:
        # The second round has underscores in the file name, which makes sense on PyPI alone.
        tolerated_failures.remove(name)
        del requested_urls[1:]
    if requested_urls:
        urls_by_filename.setdefault(name, []).extend(requested_urls)
    if options.get('warning_only'):
        tolerated_failures.add(name)
        return None
    return filename


def list_files_without_checksum(block):
    files = [(file['name'], file['checksum']) for file in block.src + block.patches]
    for extension in block.exts:
        names = extension.get('sources', []) + [patch['name'] for patch in extension.get('patches', [])]
        files += itertools.zip_longest(names, extension.get('checksums') or [])
    return [
        os.path.basename(name)
        for name, checksum in files
        if name and not (checksum.get(os.path.basename(name), True) if isinstance(checksum, dict) else checksum)
    ]


def collect_urls(path):
    urls_by_filename.clear()
    config = easyconfig.EasyConfig(path, validate=False)
    config['source_deps'] = []
    block = easyconfig.get_easyblock_class(config['easyblock'], name=config.name)(config)
    block.gen_builddir()
    block.gen_installdir()
    block.update_config_template_run_step()
    block.fetch_step(skip_checksums=True)
    return {'urls': urls_by_filename, 'without_checksum': list_files_without_checksum(block)}


def skip_call(*arguments, **options):
    return None


easyblock.download_file = record_download
easyblock.get_source_tarball_from_git = record_clone
easyblock.derive_alt_pypi_url = skip_call
easyblock.EasyBlock.obtain_file_raise_on_failure = record_file
ConfigureMake.obtain_config_guess = skip_call  # not a file of the recipe
# None of these affects a URL, and they take most of the time.
easyblock.EasyBuildError = FetchError
easyblock.get_paths_for = lambda **options: []
easyblock.mkdir = easyblock.trace_msg = skip_call
easyblock.EasyBlock._init_log = lambda block: setattr(block, 'log', fancylogger.getLogger())
easyblock.EasyBlock.close_log = skip_call
easyconfig.EasyConfig._finalize_dependencies = skip_call
fancylogger.logging.disable()

for line in sys.stdin:
    try:
        result = collect_urls(line.strip())
    except Exception as error:  # EasyBuild raises many types
        result = '%s: %s' % (type(error).__name__, error)
    print('RESULT', json.dumps([line.strip(), result]), flush=True)
