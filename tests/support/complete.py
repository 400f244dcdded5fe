"""Prints the completions that a language server returns at the | in each TEXT.

Usage: complete.py SERVER TEMP_DIRECTORY TEXT... The current directory is the workspace.
"""
import itertools
import json
import pathlib
import subprocess
import sys

program, temp_directory, *texts = sys.argv[1:]
server = subprocess.Popen([program, f'--logpath={temp_directory}/log', f'--metapath={temp_directory}/meta'],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE)
request_ids = itertools.count(1)


def send_message(**message):
    body = json.dumps({'jsonrpc': '2.0', **message}).encode()
    server.stdin.write(b'Content-Length: %d\r\n\r\n%s' % (len(body), body))
    server.stdin.flush()


def send_request(method, params):
    request_id = next(request_ids)
    send_message(id=request_id, method=method, params=params)
    while True:
        length = int(server.stdout.readline().split()[1])
        server.stdout.readline()
        message = json.loads(server.stdout.read(length))
        if 'method' not in message and message['id'] == request_id:
            return message['result']


root = pathlib.Path.cwd()
send_request('initialize', {'rootUri': root.as_uri(), 'capabilities': {}})
send_message(method='initialized', params={})
for index, text in enumerate(texts):
    document = {'uri': (root / f'{index}.eb').as_uri()}
    send_message(method='textDocument/didOpen',
         params={'textDocument': {**document, 'languageId': 'lua', 'version': 1, 'text': text.replace('|', '')}})
    send_request('textDocument/documentSymbol', {'textDocument': document})  # this blocks until the workspace is loaded
    lines = text[:text.index('|')].split('\n')
    position = {'line': len(lines) - 1, 'character': len(lines[-1])}
    for item in send_request('textDocument/completion', {'textDocument': document, 'position': position})['items']:
        print(item['label'], send_request('completionItem/resolve', item).get('documentation', ''))
server.kill()
