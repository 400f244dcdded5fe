"""Evaluates each easyconfig with EasyBuild and with eb-lite, and prints the differences."""
import glob
import json
import os
import re
import subprocess
import sys

from easybuild.framework.easyconfig.easyconfig import resolve_template
from easybuild.framework.easyconfig.parser import ALTERNATIVE_EASYCONFIG_PARAMETERS, EasyConfigParser
from easybuild.framework.easyconfig.templates import template_constant_dict
from easybuild.tools.config import init_build_options
from easybuild.tools.filetools import read_file
from easybuild.tools.module_naming_scheme.easybuild_mns import EasyBuildMNS

# The templates in these parameters belong to each extension or component, so neither tool expands them.
UNEXPANDED_PARAMETERS = {'exts_list', 'exts_default_options', 'exts_filter', 'components', 'default_component_specs'}
ORDERED_PARAMETERS = {'modextravars', 'modextrapaths', 'modaliases'}


def expand_templates(value, templates):
    """EasyBuild does not expand a string that has an unknown template, so each unknown one is mapped to itself."""
    if isinstance(value, str):
        missing = {name: '%%(%s)s' % name for name in re.findall(r'%\((\w+)\)s', value)}
        return resolve_template(value, {**missing, **templates}, expect_resolved=False)
    if isinstance(value, dict):
        return {expand_templates(key, templates): expand_templates(item, templates) for key, item in value.items()}
    if isinstance(value, (list, tuple, set)):
        return type(value)(expand_templates(item, templates) for item in value)
    return value


def evaluate_with_easybuild(path):
    assigned = EasyConfigParser(path).get_config_dict(validate=False)
    parameters = {
        ALTERNATIVE_EASYCONFIG_PARAMETERS.get(name, name): value
        for name, value in assigned.items()
        if not name.startswith(('local_', '_')) and len(name) > 1 and not callable(value) and value is not os
    }
    with_defaults = {
        'versionprefix': '',
        'versionsuffix': '',
        'github_account': '%(namelower)s',
        'bitbucket_account': '%(namelower)s',
        **parameters,
    }
    dependencies = [*parameters.get('builddependencies', []), *parameters.get('dependencies', [])]
    # EasyBuild takes the CUDA version from the toolchain's own easyconfig.
    dependencies[:0] = [
        ('CUDA', version) for version in re.findall(r'-CUDA-([\d.]+)', parameters['toolchain']['version'])
    ]
    templates = template_constant_dict(
        {**with_defaults, 'dependencies': [n for n in dependencies if n[1] != 'EXTERNAL_MODULE']}
    )
    templates = {name: value for name, value in templates.items() if value is not None}
    templates['mpi_cmd_prefix'] = 'mpirun -n 1'  # EasyBuild asks the loaded toolchain, and none is loaded here
    for _ in range(2):
        templates = expand_templates(templates, templates)
    result = {
        name: value if name in UNEXPANDED_PARAMETERS else expand_templates(value, templates)
        for name, value in parameters.items()
    }
    result['module'] = EasyBuildMNS().det_full_module_name({**with_defaults, **result})
    return result


def normalize_value(name, value):
    """EasyBuild converts a single URL to a list, and an empty homepage to None."""
    if name in {'docurls', 'homepage'}:
        value = [value] if value and isinstance(value, str) else value or None
    if name in ORDERED_PARAMETERS:
        value = list(value.items()) if value else []
    return json.dumps(value, sort_keys=True)


def are_values_equal(name, expected, actual, path):
    if name.endswith('dependencies') and re.search(r'^%s = {' % name, read_file(path), re.M):  # a set has no order
        expected, actual = sorted(map(list, expected)), sorted(actual)
    return normalize_value(name, expected) == normalize_value(name, actual)


def evaluate_with_eb_lite(paths):
    process = subprocess.run(['eb-lite', '--evaluate', *paths], capture_output=True, text=True, check=False)
    lines = iter(process.stdout.split('\n'))
    errors = dict(re.findall(r'^ERROR: (\S+?\.eb)(.*)', process.stderr, re.M))
    return [errors.get(path) or json.loads(next(lines)) for path in paths]


def convert_to_lua(path, number):
    target = os.path.join(sys.argv[1], '%d.eb' % number)
    with open(target, 'w', encoding='utf-8') as lua:
        subprocess.run(['eb-lite', '--convert', path], stdout=lua, stderr=subprocess.DEVNULL, check=False)
    return target


def find_difference(path, actual, after_conversion):
    try:
        expected = evaluate_with_easybuild(path)
    except Exception as error:  # EasyBuild raises many kinds
        return None if isinstance(actual, str) else 'EasyBuild rejects the file, but eb-lite accepts it: %s' % error
    if isinstance(actual, str):
        return actual
    for name in {**expected, **actual}:
        if name not in actual or name not in expected or not are_values_equal(name, expected[name], actual[name], path):
            return '%s: %.300r, but eb-lite has %.300r' % (name, expected.get(name), actual.get(name))
    return None if json.dumps(actual) == json.dumps(after_conversion) else 'converted: %.300s' % after_conversion


def compare_checkouts(title, checkouts):
    paths = sorted(p for c in checkouts for p in glob.glob(c + '/easybuild/easyconfigs/**/*.eb', recursive=True))
    match_count = 0
    for first in range(0, len(paths), 500):
        batch = paths[first : first + 500]
        as_lua = evaluate_with_eb_lite([convert_to_lua(path, number) for number, path in enumerate(batch)])
        for path, actual, after_conversion in zip(batch, evaluate_with_eb_lite(batch), as_lua):
            difference = find_difference(path, actual, after_conversion)
            match_count += not difference
            if difference:
                print('%s: %s' % (os.path.basename(path), difference))
    print('%s: %d of %d files have the same parameters and module' % (title, match_count, len(paths)))
    return match_count / len(paths)


init_build_options(build_options={'rpath': True, 'silent': True})
match_ratios = [
    compare_checkouts('EasyBuilders', [os.environ['EB_EASYCONFIGS']]),
    compare_checkouts('LUMI', os.environ['LUMI_REPOSITORIES'].split()),
]
sys.exit(match_ratios[0] < 1 or match_ratios[1] < 0.995)
