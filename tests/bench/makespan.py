"""Simulates --job on a large plan of upstream easyconfigs, and prints Markdown. run.sh runs this script.

eb-lite computes the plan and its partition into jobs. All build times are synthetic, generated from a seed.
"""
import glob
import heapq
import json
import os
import random
import subprocess
import sys

PACKAGE_COUNT, QUEUE_WAIT_SECONDS, NODE_COUNTS = 1000, 300, [1, 2, 4, 8, 16, 32, 64, 128, 256]
UPSTREAM_EASYCONFIGS = os.path.join(os.environ['EB_EASYCONFIGS'], 'easybuild/easyconfigs')
MIB = 1 << 20


def query_eb_lite(*arguments, may_fail=False):
    command = [
        'eb-lite',
        '--json',
        '--robot=' + UPSTREAM_EASYCONFIGS,
        '--sourcepath=sources',
        '--prefix=prefix',
        *arguments,
    ]
    result = subprocess.run(command, capture_output=True, check=False)
    if result.returncode and not may_fail:
        sys.exit(result.stderr.decode())
    return None if result.returncode else json.loads(result.stdout)


def choose_roots(generator):
    candidates = sorted(glob.glob(UPSTREAM_EASYCONFIGS + '/*/*/*-foss-2023a.eb'))
    generator.shuffle(candidates)
    roots, modules = [], set()
    while len(modules) < PACKAGE_COUNT:
        root = candidates.pop()
        plan = query_eb_lite('-x', '--fetch', root, may_fail=True)
        roots += [root] if plan else []
        modules |= {package['module'] for package in plan or []}
    return roots


def generate_build_times(roots, generator):
    """Returns the build seconds by module, and writes sparse sources: eb-lite estimates costs from their sizes."""
    seconds = {}
    for package in query_eb_lite('-x', '--fetch', *roots):
        files = [line.strip() for line in package['lines'] if line.startswith('  ') and line[2] != ' ']
        size = min(int(generator.lognormvariate(0, 1.8) * 1.5 * MIB), 200 * MIB) if files else 0
        for name in files:
            path = os.path.join('sources', package['module'].split('/')[0], os.path.basename(name))
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, 'wb') as file:
                file.truncate(size // len(files))
        seconds[package['module']] = (15 + 30 * size / MIB) * generator.lognormvariate(0, 0.7)
    return seconds


def simulate(jobs, nodes, queue_wait):
    """Returns the makespan. A job is (seconds, predecessor indexes). The oldest ready job gets a free node."""
    pending_counts = [len(predecessors) for _, predecessors in jobs]
    successors = [[] for _ in jobs]
    for index, (_, predecessors) in enumerate(jobs):
        for other in predecessors:
            successors[other].append(index)
    events = [(queue_wait, False, index) for index, count in enumerate(pending_counts) if not count]
    ready, now = [], 0
    while events:
        now, has_ended, index = heapq.heappop(events)
        if has_ended:
            nodes += 1
            for successor in successors[index]:
                pending_counts[successor] -= 1
                if not pending_counts[successor]:
                    heapq.heappush(events, (now + queue_wait, False, successor))
        else:
            heapq.heappush(ready, index)
        while nodes and ready and not (events and events[0][0] == now):
            nodes -= 1
            index = heapq.heappop(ready)
            heapq.heappush(events, (now + jobs[index][0], True, index))
    return now


def main():
    generator = random.Random(int(os.environ.get('SEED', 1)))
    roots = choose_roots(generator)
    seconds = generate_build_times(roots, generator)
    plan = {package['module']: package for package in query_eb_lite('-D', *roots) if package['module'] in seconds}
    index_by_module = {module: index for index, module in enumerate(plan)}
    per_package_jobs = [
        (
            seconds[module],
            {
                index_by_module[dependency]
                for dependency in package['dependencies'] + package['builddependencies']
                if dependency in index_by_module
            },
        )
        for module, package in plan.items()
    ]
    grouped_jobs = [
        (
            sum(seconds[module] for module in job['modules']),
            [int(other) - 1 for other in job['after_success'] + job['after_end']],
        )
        for job in query_eb_lite('-D', '--job', *roots)
    ]
    critical_path, total_seconds = simulate(per_package_jobs, sys.maxsize, 0), sum(seconds.values())
    print(
        f'Simulated: {len(per_package_jobs)} packages for {len(roots)} roots, in {len(grouped_jobs)} jobs. They are {total_seconds / 3600:.1f} hours of work, '
        f'with a critical path of {critical_path / 3600:.1f}. Each job waits {QUEUE_WAIT_SECONDS // 60} minutes once it is ready.\n'
    )
    print('| Nodes | Lower bound | `--job` | Over the critical path | A job for each package |\n|--:|--:|--:|--:|--:|')
    for nodes in NODE_COUNTS:
        makespan = simulate(grouped_jobs, nodes, QUEUE_WAIT_SECONDS)
        print(
            f'| {nodes} | {max(critical_path, total_seconds / nodes) / 3600:.1f} h | {makespan / 3600:.1f} h | {makespan / critical_path:.2f}× '
            f'| {simulate(per_package_jobs, nodes, QUEUE_WAIT_SECONDS) / 3600:.1f} h |'
        )


main()
