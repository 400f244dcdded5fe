"""Prints EasyBuild's own dry run of each root as a line of JSON.

usage: plans_easybuild.py ROOTS_FILE EB_OPTION...

One process handles all roots, so that EasyBuild parses each easyconfig once.
"""
import json
import logging
import sys

from easybuild.framework.easyconfig import easyconfig
from easybuild.tools import robot
from easybuild.tools.modules import modules_tool
from easybuild.tools.module_naming_scheme.easybuild_mns import EasyBuildMNS
from easybuild.tools.options import set_up_configuration


def memoize(owner, name, key):
    """Caches the method `name` of `owner`. The robot repeats the same calls in every round, with the same results."""
    function, results = getattr(owner, name), {}

    def memoized(*args, **options):
        cache_key = (key(*args), repr(options) if name != 'verify_easyconfig_filename' else None)
        if cache_key not in results:
            results[cache_key] = function(*args, **options)
        return results[cache_key]

    setattr(owner, name, memoized)


def get_identity(_, spec):
    if spec is None:
        return None
    if isinstance(spec, easyconfig.EasyConfig):
        return (spec.path, spec.hidden)
    return repr([spec.get(key) for key in ('name', 'version', 'versionsuffix', 'toolchain', 'hidden')])


def main():
    set_up_configuration(args=['--dry-run', '--robot'] + sys.argv[2:], silent=True)
    logging.disable(logging.CRITICAL)
    tool = modules_tool()
    easyconfig.modules_tool = lambda: tool
    easyconfig.EasyConfig.__eq__ = lambda one, other: get_identity(None, one) == get_identity(None, other)
    memoize(easyconfig.ActiveMNS, 'det_full_module_name', get_identity)
    memoize(EasyBuildMNS, 'det_full_module_name', get_identity)
    memoize(robot, 'verify_easyconfig_filename', lambda path, spec: (path, get_identity(None, spec)))
    # EasyBuild would start Lmod for each missing module. These trees have no hidden modules or aliases.
    available = set(tool.available())
    type(tool).exist = lambda _, names, *args, **options: [name in available for name in names]
    with open(sys.argv[1], encoding='utf-8') as roots:
        for root in roots.read().split():
            try:
                result = {'listing': robot.dry_run(easyconfig.process_easyconfig(root, validate=False), tool)}
            except Exception as error:  # an easyconfig may raise anything
                result = {'error': str(error)}
            print(json.dumps({'root': root, **result}), file=RESULT_STREAM, flush=True)


RESULT_STREAM, sys.stdout = sys.stdout, sys.stderr
main()
