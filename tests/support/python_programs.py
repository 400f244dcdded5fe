"""Writes seeded random easyconfigs in the Python subset. Usage: python_programs.py SEED COUNT DIRECTORY

For each file it prints a line of JSON with the path, and either the `result` that this Python computes or the
line at which evaluation fails. Most expressions are well typed, and a few are not.
"""
import json
import random
import resource
import sys
import traceback
import warnings

PREAMBLE = '''name = 'a'
version = '1.20.3'
toolchain = {'name': 'system', 'version': 'system'}
local_s, local_n = 'x-y', 2
local_l = ['b', 'a']
local_t = ('p', 'q')
local_d = {'z': 'one', 'b': 'two'}
end = 'e'
'''
VARIABLES = {'S': ['local_s', 'version', 'end'], 'N': ['local_n'], 'L': ['local_l'], 'T': ['local_t'], 'D': ['local_d']}
ATOMS = {
    'S': ["''", "'a.b'", '"it\'s"', r"'\\d\n\t\x41\101\q'", r"r'\n\''", "'''two\nlines]]'''", '"""\n]=]"""', "'é日'", "' 7 '",
          "'%'", "'a\\\nb'", "'1'", "'b'", "'z'", "('a' # note\n 'b')", "'\"\\''"],
    'N': ['0', '1', '-1', '2', '3', '-7', '0x1f', '1_0'],
    'L': ['[]', "['a']"], 'T': ['()', "('a',)"], 'D': ['{}', "{'b': 'c'}"], 'B': ['True', 'False'],
}
# Upper-case letters in angle brackets are placeholders: a string, number, list, tuple, dict, boolean, or any type.
RULES = {
    'S': ['(<S> + <S>)', "('%s-%s' % (<S>, <A>))", "('<%s>' % <A>)", "('%%%s' ' %s' % (<S>, <S>))", "('%03d|%-4s|%5.2s|%+d' % (<N>, <S>, <S>, <N>))",
          "('%(b)s %(z)r' % <D>)", "f'{local_s}{{{local_n + 1:03}}}{local_l!r}'", "f'{local_s:>6}|{local_t[0]:*^4}' '{}'",
          "'{}/{:>4}'.format(<A>, <S>)", "'{1}{0}{k:02d}'.format(<S>, <A>, k=<N>)", '<S>[<N>]', '<S>[<N>:<N>]', '<S>[:<N>]', '<L>[<N>]',
          '<T>[<N>]', '<D>[<S>]', '<D>.get(<S>, <S>)', '<S>.join(<L>)', '<S>.join(x for x in <D>)', "<S>.replace('.', <S>)", "<S>.replace('a', <S>, <N>)",
          '<S>.upper()', '<S>.lower()', '<S>.strip()', "<S>.rstrip('b.')", '<S>.lstrip()', 'str(<A>)', 'chr(65 + <N>)', '(<S> * <N>)',
          '(<S> if <A> else <S>)', '(<S> or <S>)', '(<S> and <S>)'],
    'N': ['(<N> + <N>)', '(<N> - <N>)', '(<N> * <N>)', '(<N> % 3)', '(-<N>)', 'len(<S>)', 'len(<L>)', 'len(<D>)', "int(version.split('.')[<N>])", "int(' 7 ')"],
    'L': ['[<S>, <S>]', '[\n <S>,  # note\n]', '(<L> + <L>)', '<L>[<N>:]', "<S>.split('.')", '<S>.split()', "<S>.split('.', <N>)", '[x + <S> for x in <L>]',
          "['%s' % x for x in [<A>, <A>]]", '[x + y for x in <L> if <A> for y in <T>]', '[y for x in <L> for y in x if y != x]', '[k + v for k, v in <D>.items()]',
          '[local_s for local_s in <D>]', '[str(i) for i in range(<N>, 5)]', 'list(<D>.values())', 'list(<T>)', '(<L> * 2)', '(<L> or <L>)'],
    'T': ['(<S>, <S>)', '(<T> + <T>)', '<T>[<N>:]'],
    'D': ["{'z': <S>, 'b': <S>}", "{'b': <S>, 'z': <S>}", "{<S>: <S>, 'b': <S>, <S>: <S>}", '{x: <S> for x in <L>}'],
    'B': ['(<A> == <A>)', '(<S> != <S>)', '(<S> < <S>)', '(<N> >= <N>)', '(<L> <= <L>)', '(<S> in <S>)', '(<S> not in <L>)', '(<S> in <D>)', '(not <A>)',
          '(<B> and <B>)', '(<B> or <B>)', '(<A> is None)', '<S>.startswith(<S>)', '<S>.endswith(<T>)', '(<B> if <A> else <B>)'],
}
STATEMENTS = ['local_s = <S>', 'local_s += <S>', 'local_s = end = <S>', 'local_n = <N>', 'local_n -= <N>', 'local_l = <L>', 'local_l += <T>',
              'local_l.append(<S>)', 'local_l.extend(<L>)', 'local_alias = local_l; local_alias += [<S>]', 'local_d[<S>] = <S>', 'local_d = <D>',
              "local_d['b'] += <S>", 'local_s, end = <S>, local_s', 'local_t = <T>', 'local_s = <A>', 'local_maybe = <S>', 'local_s = local_maybe', 'pass']
BLOCK_HEADERS = ['if <A>:', 'if <B> and not <A>:', 'for x in list(<L>):', 'for local_s in <T>:', 'for k, local_maybe in list(<D>.items()):']


def expand_placeholders(text, depth):
    for start in reversed(range(len(text))):
        if text[start] == '<' and text[start + 1] in 'SNLTDBA' and text[start + 2] == '>':
            text = text[:start] + generate_expression(text[start + 1], depth) + text[start + 3:]
    return text


def generate_expression(kind, depth):
    if kind == 'A' or random.random() < 0.01:
        kind = random.choice('SSNLTDB0')
    if kind == '0':
        return random.choice(['None', '(1.5)', '(0.0)'])
    if depth == 0 or random.random() < 0.3:
        atom = random.choice(ATOMS[kind] + VARIABLES.get(kind, []) * 3)
        return '(%s)' % atom if kind == 'N' else atom
    return expand_placeholders(random.choice(RULES[kind]), depth - 1)


def generate_block(indent, in_loop):
    text = ''
    for _ in range(random.randint(1, 3)):
        if len(indent) > 4 or random.random() < 0.7:
            text += indent + expand_placeholders(random.choice(STATEMENTS + ['continue', 'break'] * in_loop), 2) + '\n'
            continue
        header = random.choice(BLOCK_HEADERS)
        text += indent + expand_placeholders(header, 1) + '\n' + generate_block(indent + '    ', in_loop or header.startswith('for'))
        for branch in random.choice([[], ['else:'], ['elif <A>:', 'else:']]) if header.startswith('if') else []:
            text += indent + expand_placeholders(branch, 1) + '  # note\n' + generate_block(indent + '    ', in_loop)
    return text


warnings.simplefilter('ignore')
resource.setrlimit(resource.RLIMIT_AS, (1 << 28, 1 << 28))  # a few programs grow without bound
random.seed(int(sys.argv[1]))
for number in range(int(sys.argv[2])):
    program = PREAMBLE + generate_block('', False) + expand_placeholders('result = [<A>, local_s, local_n, local_l, str(local_t), str(local_d.get("b")), list(local_d), end]\n', 2)
    path, names = '%s/%d.eb' % (sys.argv[3], number), {}
    with open(path, 'w', encoding='utf-8') as file:
        file.write(program)
    try:
        exec(compile(program, path, 'exec'), names)
        print(json.dumps({'file': path, 'result': names['result']}))
    except Exception:
        print(json.dumps({'file': path, 'fails_at': traceback.extract_tb(sys.exc_info()[2])[-1].lineno}))
