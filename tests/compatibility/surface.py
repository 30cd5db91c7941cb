#!/usr/bin/env python3
"""surface.py BUILD_DIR [--add]: fails unless the public names are those in surface.txt.

A line may never leave that file. --add puts new ones in, which promises to keep them.
"""
import json
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
SAMPLES = ROOT / "tests/samples"
HEADER = ROOT / "client_sim/sdk/include/grapnel.h"
BUILD = Path(sys.argv[1]).resolve()


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def program(name):
    return BUILD / "bin" / f"grapnel-{name}"


def one_line(text):
    return " ".join(text.split())


def members_of(body):
    """(name, type) for each, from declarations such as `const char *text, *name` or `void (*flush)(void *)`."""
    for declaration in filter(None, map(one_line, body.split(";"))):
        if call := re.fullmatch(r"(.*)\(\*(\w+)\)(.*)", declaration):
            yield call[2], f"{call[1]}(*){without_names(call[3])}"
            continue
        base, names = re.fullmatch(r"((?:const )?\w+) (.*)", declaration).groups()
        for star, name, length in re.findall(r"(\*?)(\w+)(\[\w+\])?", names):
            yield name, f"{base}{star}{length}"


def without_names(parameters):
    return re.sub(r"(?<=[ *])\w+(?=[,)])", "", parameters).replace(" ,", ",").replace(" )", ")")


def c_header(folder):
    """The compiler gives the numbers. The `package` test holds the libraries' symbols to the header."""
    text = re.sub(r"/\*.*?\*/|^#[^\n]*", " ", HEADER.read_text(), flags=re.S | re.M)
    code = [f'printf("c constant {name} = %d\\n", {name});' for name in set(re.findall(r"\bGN_\w+", text))]
    for struct, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", text, re.S):
        for name, kind in members_of(body):
            code.append(f'printf("c member {struct}.{name}: {kind} at %zu\\n", offsetof({struct}, {name}));')
        # A later member would land in padding that an older program's `size` covers, but need not zero.
        code.append(f"_Static_assert(offsetof({struct}, {name}) + sizeof((({struct} *)0)->{name})"
                    f' == sizeof({struct}), "{struct} ends in padding");')
    source = f'#include <stdio.h>\n#include "{HEADER}"\nint main(void) {{{"".join(code)}}}'
    run("cc", "-xc", "-", "-o", folder / "layout", input=source)
    yield from run(folder / "layout").splitlines()
    for start, parameters in re.findall(r"^(\w[\w *]*\bgn_\w+)(\(.*?\));", text, re.S | re.M):
        yield f"c function {start}{without_names(one_line(parameters))}"
    for kind, name in re.findall(r"typedef (\w+) (gn_\w+);", text):
        yield f"c type {name}: {kind}"


def command_lines():
    for name in "server", "bots", "sim", "admin":
        text = run(program(name), "--help")
        for word in re.findall(r"^  (--[\w-]+|[a-z]+(?: [a-z]+)?)(?= [ A-Z\[]|$)", text, re.M):
            yield f"grapnel-{name} {word}"


def schema_keys(path, schema, root):
    if "$ref" in schema and schema["$ref"].startswith("#"):
        target = root
        for step in schema["$ref"].split("/")[1:]:
            target = target[step]
        yield from schema_keys(path, target, root)
    for choice in schema.get("enum", []):
        yield f"{path} = {choice}"
    for key, child in schema.get("properties", {}).items():
        yield f"{path}.{key}"
        if key != "tuning":
            yield from schema_keys(f"{path}.{key}", child, root)
    for child in [*schema.get("anyOf", []), *schema.get("oneOf", []), schema.get("items")]:
        if isinstance(child, dict):
            yield from schema_keys(path, child, root)


def file_formats():
    """schema_test holds these to the readers."""
    for name in "config", "level", "scenario":
        schema = json.loads((ROOT / f"docs/schemas/{name}.schema.json").read_text())
        yield from schema_keys(f"file {name}", schema, schema)


def script_api():
    """sandbox_test holds that page to the code."""
    page = (ROOT / "docs/reference/scripting.md").read_text()
    for name in re.findall(r"^\| `((?:on |(?:game|records|json|player)[.:])\w+)", page, re.M):
        yield f"lua {name}"


def json_keys(path, value):
    if isinstance(value, dict):
        for key, child in value.items():
            yield from json_keys(f"{path}.{key}", child)
    elif isinstance(value, list):
        for child in value:
            yield from json_keys(f"{path}[]", child)
    else:
        yield f"{path}: " + {str: "text", bool: "boolean"}.get(type(value), "number")


def report(name, *command):
    for line in run(*command).splitlines():
        yield from json_keys(f"json {name}", json.loads(line))


def offline_reports():
    replay = SAMPLES / "match_format_1.replay"
    yield from report("replay-info", program("admin"), "replay", "info", replay, "--json")
    yield from report("level", program("sim"), "level", SAMPLES / "level_format_1.json", "--json")
    for scenario in "swing", "drag", "boomerang", "bullets", "flight":
        yield from report("trace", program("sim"), "run", ROOT / f"docs/scenarios/{scenario}.json")


def wait_for(probe):
    for _ in range(600):
        if found := probe():
            return found
        time.sleep(0.05)
    sys.exit("surface: the server did not get that far")


def served(folder, log):
    port = wait_for(lambda: re.search(r"listening on UDP (\S+):", log.read_text()))[1]
    admin = program("admin"), "--data-dir", folder, "--json"
    yield from report("probe", *admin, "probe", port)
    command = program("bots"), "--connect", port, "--count", "1", "--quiet", "--json"
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as bot:
        try:
            status = wait_for(lambda: re.search('.*"position".*', run(*admin, "status"), re.S))[0]
        finally:
            bot.terminate()
        totals = json.load(bot.stdout)
    yield from json_keys("json status", json.loads(status))
    yield from json_keys("json bots", {**totals, "warnings": [], "closed": []})  # those depend on the moment
    address = (folder / "admin.address").read_text().strip()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for name, kind in re.findall(r"# TYPE (\w+) (\w+)", direct.open(f"http://{address}/metrics").read().decode()):
        yield f"metric {name}: {kind}"


def running_server(folder):
    flags = "--bind 127.0.0.1 --port 0 --web-port off --admin-port 0 --level playground --data-dir".split()
    log = folder / "log"
    with log.open("w") as out, subprocess.Popen([program("server"), *flags, folder], stderr=out) as server:
        try:
            yield from served(folder, log)
        finally:
            server.terminate()


def routes():
    for path, get, post in re.findall(r'\{"(/api/\w+)", (\w+), (\w+)\}', (ROOT / "server/admin/api.c").read_text()):
        if path != "/api/map":  # only for the operator's page
            yield from (f"route {method} {path}" for method, call in (("GET", get), ("POST", post)) if call != "NULL")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        today = {*c_header(folder), *run(BUILD / "tests/wire_names").splitlines(), *command_lines(), *routes(),
                 *file_formats(), *script_api(), *offline_reports(), *running_server(folder)}
    listing = HERE / "surface.txt"
    promised = set(listing.read_text().splitlines())
    if "--add" in sys.argv:
        promised |= today
        listing.write_text("".join(f"{line}\n" for line in sorted(promised)))
    for line in sorted(promised - today):
        print(f"Released, and now gone or changed: {line}")
    for line in sorted(today - promised):
        print(f"New; to keep it for good, run this with --add: {line}")
    return promised != today


sys.exit(main())
