#!/usr/bin/env python3
"""released_names.py BUILD_DIR: fails if a name that a release showed its users is gone, or has changed in C.

A name is excused once it stands in backticks in the first column of an upgrade table in CHANGELOG.md. So are
the members of a C type that stands there. New names need no edit.
"""
import http.client
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
SAMPLES = ROOT / "tests/samples"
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


def c_header(header, folder):
    """(name, what a compiled program relies on). The `package` test holds the libraries to the header."""
    text = re.sub(r"/\*.*?\*/|^#[^\n]*", " ", header.read_text(), flags=re.S | re.M)
    code = []
    for enum, body in re.findall(r"\benum (\w*) ?\{(.*?)\}", text, re.S):
        code += [f'printf("{enum}.{name} %d\\n", {name});' for name in re.findall(r"\bGN_\w+", body)]
    for struct, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", text, re.S):
        for name, kind in members_of(body):
            code.append(f'printf("{struct}.{name} {kind} at %zu\\n", offsetof({struct}, {name}));')
        # A later member would land in padding that an older program's `size` covers, but need not zero.
        code.append(f"_Static_assert(offsetof({struct}, {name}) + sizeof((({struct} *)0)->{name})"
                    f' == sizeof({struct}), "{struct} ends in padding");')
    source = f'#include <stdio.h>\n#include "{header}"\nint main(void) {{{"".join(code)}}}'
    run("cc", "-xc", "-", "-o", folder / "layout", input=source)
    for line in run(folder / "layout").splitlines():
        yield tuple(line.lstrip(".").split(" ", 1))
    for result, name, parameters in re.findall(r"^(\w[\w *]*)\b(gn_\w+)(\(.*?\));", text, re.S | re.M):
        yield name, result + without_names(one_line(parameters))
    for kind, name in re.findall(r"typedef (\w+) (gn_\w+);", text):
        yield name, kind


def events():
    """A program compares their names as texts, so the library must hold each."""
    for name in re.findall(rb"([a-z_]+)\0", (BUILD / "lib/libgrapnel.so").read_bytes()):
        yield "events", name.decode()


def command_lines():
    for name in "server", "bots", "sim", "admin":
        text = run(program(name), "--help")
        for word in re.findall(r"^  (--[\w-]+|[a-z]+(?: [a-z]+)?)(?= [ A-Z\[]|$)", text, re.M):
            yield f"grapnel-{name}", word


def schema_keys(path, schema, root):
    if "$ref" in schema and schema["$ref"].startswith("#"):
        target = root
        for step in schema["$ref"].split("/")[1:]:
            target = target[step]
        yield from schema_keys(path, target, root)
    for index, choice in enumerate(schema.get("enum", [])):
        yield f"{path}={choice}"
        yield f"{path}[{index}]={choice}"  # gn_client_tuning gives a choice as its index
    for key, child in schema.get("properties", {}).items():
        yield f"{path}.{key}"
        if key != "tuning":
            yield from schema_keys(f"{path}.{key}", child, root)
    for child in [*schema.get("anyOf", []), *schema.get("oneOf", []), schema.get("items")]:
        if isinstance(child, dict):
            yield from schema_keys(path, child, root)


def file_formats():
    """schema_test holds the schemas to the readers."""
    config = json.loads(run(program("server"), "--schema"))
    schemas = {"config": config, "tuning": config["properties"]["tuning"]}
    for name in "level", "scenario":
        schemas[name] = json.loads(next((ROOT / "docs").rglob(f"{name}.schema.json")).read_text())
    for name, schema in schemas.items():
        yield from ((f"{name} keys", key[1:]) for key in schema_keys("", schema, schema))


def json_keys(path, value):
    if isinstance(value, dict):
        for key, child in value.items():
            yield path + key
            yield from json_keys(f"{path}{key}.", child)
    elif isinstance(value, list):
        for child in value:
            yield from json_keys(path, child)


def report(name, text):
    for line in text.splitlines():
        yield from ((f"{name} report", key) for key in json_keys("", json.loads(line)))


def offline_reports():
    replay = SAMPLES / "match_format_1.replay"
    yield from report("replay info", run(program("admin"), "replay", "info", replay, "--json"))
    yield from report("level", run(program("sim"), "level", SAMPLES / "level_format_1.json", "--json"))
    for scenario in (SAMPLES / "release_0.1").glob("*.json"):
        yield from report("trace", run(program("sim"), "run", scenario))


def wait_for(probe):
    for _ in range(600):
        if found := probe():
            return found
        time.sleep(0.05)
    sys.exit("released_names: the server did not get that far")


def ask(folder, method, path):
    """A POST gets a body that is not JSON, so that it changes nothing."""
    connection = http.client.HTTPConnection((folder / "admin.address").read_text().strip(), timeout=30)
    token = (folder / "admin.token").read_text().strip()
    connection.request(method, path, "[" if method == "POST" else None,
                       {"Authorization": f"Bearer {token}", "Content-Type": "application/json"})
    answer = connection.getresponse()
    return answer.status, answer.read().decode()


def served(folder, log, promised):
    port = wait_for(lambda: re.search(r"listening on UDP (\S+):", log.read_text()))[1]
    admin = program("admin"), "--data-dir", folder, "--json"
    yield from report("probe", run(*admin, "probe", port))
    command = program("bots"), "--connect", port, "--count", "1", "--quiet", "--json"
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as bot:
        try:
            status = wait_for(lambda: re.search('.*"position".*', run(*admin, "status"), re.S))[0]
            calls = wait_for(lambda: re.search(r'"calls": (\[.*?\])', ask(folder, "GET", "/api/events")[1]))[1]
        finally:
            bot.terminate()
        yield from report("bots", bot.stdout.read())
    yield from report("status", status)
    yield from (("script calls", name) for name in json.loads(calls))
    yield from (("metrics", name) for name in re.findall(r"# TYPE (\w+)", ask(folder, "GET", "/metrics")[1]))
    for group, route in promised:
        if group == "routes" and ask(folder, *route.split())[0] in (200, 400):
            yield group, route


def running_server(folder, promised):
    config = folder / "config.json"
    config.write_text(json.dumps({
        "bind": "127.0.0.1", "port": 0, "web_port": "off", "admin_port": 0, "level": "playground",
        "data_dir": str(folder), "mode": str(HERE / "script_calls.lua"),
        "mode_settings": {"names": [name for group, name in promised if group == "script calls"]}}))
    log = folder / "log"
    with log.open("w") as out, subprocess.Popen([program("server"), "--config", config], stderr=out) as server:
        try:
            yield from served(folder, log, promised)
        finally:
            server.terminate()


def released_names():
    for group, names in re.findall(r"^(\w.*):\n((?:  .*\n)+)", (HERE / "released_names.txt").read_text(), re.M):
        yield from ((group, name.strip()) for name in names.split(","))


def names_with_an_upgrade_step():
    changelog = (ROOT / "CHANGELOG.md").read_text()
    sections = "".join(re.findall(r"^#[^\n]*upgrad.*?(?=^#|\Z)", changelog, re.S | re.M | re.I))
    return set(re.findall(r"`([^`]+)`", "".join(re.findall(r"^\|([^|\n]*)", sections, re.M))))


def main():
    promised, excused = set(released_names()), names_with_an_upgrade_step()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        today = {*events(), *command_lines(), *file_formats(), *offline_reports(),
                 *running_server(folder, promised)}
        released_c = set(c_header(SAMPLES / "release_0.1/grapnel.h", folder))
        todays_c = set(c_header(ROOT / "client_sim/sdk/include/grapnel.h", folder))
    broken = [f"{group}: `{name}` is gone" for group, name in promised - today if name not in excused]
    broken += [f"grapnel.h: `{name}` is no longer {was}" for name, was in released_c - todays_c
               if not excused & {name, name.split(".")[0]}]
    if broken:
        print(*sorted(broken), sep="\n")
        print("Bring it back, or name it like that in the first column of the upgrade table in CHANGELOG.md.")
    print(f"{len(promised)} names, and {len(released_c)} in grapnel.h")
    return bool(broken or not promised or not released_c)


sys.exit(main())
