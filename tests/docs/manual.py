#!/usr/bin/env python3
"""Writes the generated parts of the manual from the built programs, or checks the manual.

A generated page is written by hand down to the line MARKER, and by this script from there on.
"""
import argparse
import http.client
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
REFERENCE = ROOT / "docs/reference"
MARKER = "<!-- ./dev docs writes the rest of this page from the code. -->\n"
# The programs would take the caller's GRAPNEL_ variables for settings.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("GRAPNEL_")}

Schema = dict[str, Any]


def output_of(program: Path, flag: str) -> str:
    return subprocess.check_output([program, flag], env=ENVIRONMENT, encoding="utf-8")


def table(heads: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |\n" for row in [heads, *rows]]
    lines.insert(1, "|---" * len(heads) + "|\n")
    return "".join(lines)


def commands(programs: Path) -> str:
    names = ["grapnel-server", "grapnel-admin", "grapnel-bots", "grapnel-sim"]
    return "\n".join(f"## {name}\n\n```text\n{output_of(programs / name, '--help')}```\n" for name in names)


def tuning_keys(group: Schema, prefix: str = "") -> Iterator[tuple[str, Schema]]:
    for name, member in group["properties"].items():
        if "properties" in member:
            yield from tuning_keys(member, f"{prefix}{name}.")
        else:
            yield prefix + name, member


def tuning_row(name: str, key: Schema) -> list[str]:
    if "anyOf" in key:
        choices = ", ".join(f"`{choice}`" for choice in key["anyOf"][0]["enum"])
        return [f"`{name}`", f"`{key['default']}`", choices, key["description"]]
    if "boolean" in key["type"]:
        return [f"`{name}`", f"`{json.dumps(key['default'])}`", "`true`, `false`", key["description"]]
    allowed = f"{key['minimum']} to {key['maximum']}" + (", whole" if "integer" in key["type"] else "")
    return [f"`{name}`", str(key["default"]), allowed, key["description"]]


def tuning(programs: Path) -> str:
    schema = json.loads(output_of(programs / "grapnel-server", "--schema"))
    sections: dict[str, list[list[str]]] = {}
    for name, key in tuning_keys(schema["properties"]["tuning"]):
        heading = name.split(".")[0].capitalize() if "." in name else ""
        sections.setdefault(heading, []).append(tuning_row(name, key))
    return "\n".join(f"## {heading or 'General'}\n\n" + table(["Key", "Default", "Allowed", "Meaning"], rows)
                     for heading, rows in sorted(sections.items()))


def admin_address(server: subprocess.Popen[bytes], data: Path) -> str:
    file = data / "admin.address"
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        if file.exists() and (address := file.read_text().strip()):
            return address
        time.sleep(0.02)
    sys.exit("manual: the server did not open its admin port:\n" + (data / "log").read_text())


def scrape_metrics(programs: Path) -> str:
    flags = "--bind 127.0.0.1 --port 0 --web-port off --admin-port 0 --level playground".split()
    with tempfile.TemporaryDirectory() as data, open(Path(data, "log"), "wb") as log:
        command = [str(programs / "grapnel-server"), *flags, "--data-dir", data]
        with subprocess.Popen(command, env=ENVIRONMENT, stderr=log) as server:
            try:
                connection = http.client.HTTPConnection(admin_address(server, Path(data)), timeout=60)
                connection.request("GET", "/metrics")
                return connection.getresponse().read().decode()
            finally:
                server.terminate()


def metrics(programs: Path) -> str:
    text = scrape_metrics(programs)
    rows = []
    for name, meaning, kind in re.findall(r"^# HELP (\w+) (.*)\n# TYPE \1 (\w+)", text, re.M):
        labels = sorted(set(re.findall(rf"^{name}\{{(\w+)=", text, re.M)))
        rows.append([f"`{name}`", kind, ", ".join(f"`{label}`" for label in labels), meaning])
    return table(["Name", "Type", "Label", "Meaning"], rows)


def parameters(function: str) -> list[str]:
    """The names in a type such as "fun(a: {b: c}, d?: e): f", with optional ones in brackets."""
    outer, depth = "", 0
    for letter in function[len("fun"):]:
        depth += (letter in "({<") - (letter in ")}>")
        if depth == 0:
            break
        outer += letter if depth == 1 else ""
    return [f"[{name}]" if optional else name for name, optional in re.findall(r"[(,] ?([\w.]+)(\??):", outer)]


def api_row(owner: str, name: str, kind: str, meaning: str) -> list[str]:
    if not kind.startswith("fun("):
        return [f"`{owner}{name}`", meaning]
    names = parameters(kind)
    if names[:1] == ["self"]:
        owner, names = owner[:-1] + ":", names[1:]
    return [f"`{owner}{name}({', '.join(names)})`", meaning]


def script_api(programs: Path) -> str:
    page = []
    for title, part in re.findall(r"^-- ==== (.*)\n((?:(?!-- ====).*\n)*)", output_of(programs / "grapnel-sim", "types"), re.M):
        rows = [api_row("", name, kind, meaning) for meaning, kind, name in re.findall(r"^---(.*)\n---@type (.*)\n(\w+)", part, re.M)]
        if not rows:
            continue
        page.append(f"## {title}\n\n" + table(["Global", "Meaning"], rows))
        for name, usual, fields in re.findall(r"^---@class (\w+)(?: # (\w+))?\n((?:---@field .*\n)*)", part, re.M):
            owner = "on " if usual == "on" else usual and usual + "."
            rows = [api_row(owner, *field) for field in re.findall(r"@field (\w+) (.*?) # (.*)", fields)]
            if rows and not fields.startswith('---@field on fun(event: "'):
                page.append(f"### {name}\n\n" + table(["Member", "Meaning"], rows))
    return "\n".join(page)


PAGES: dict[str, Callable[[Path], str]] = {"commands.md": commands, "tuning.md": tuning, "metrics.md": metrics,
                                           "script-api.md": script_api}


def generated_files(programs: Path) -> Iterator[tuple[Path, str]]:
    yield ROOT / "docs/schemas/config.schema.json", output_of(programs / "grapnel-server", "--schema")
    for name, generate in PAGES.items():
        head, marker, _ = (REFERENCE / name).read_text("utf-8").partition(MARKER)
        if not marker:
            sys.exit(f"manual: {name} has lost its line {MARKER}")
        yield REFERENCE / name, f"{head}{marker}\n{generate(programs)}"


def prose_of(page: Path) -> str:
    return re.sub(r"^ *```.*?^ *```", "", page.read_text("utf-8"), flags=re.S | re.M)


def anchors_of(page: Path) -> set[str]:
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links() -> Iterator[str]:
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]:
        without_code = re.sub(r"`[^`\n]*`", "", prose_of(page))
        for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", without_code):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors_of(target)):
                yield f"{page.relative_to(ROOT)} has a broken link: {link}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder that holds grapnel-server and the others")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file is out of date")
    arguments = parser.parse_args()

    problems = []
    for path, text in generated_files(arguments.programs.resolve()):
        if path.read_text("utf-8") == text:
            continue
        if arguments.check:
            problems.append(f"{path.relative_to(ROOT)} is out of date. Run ./dev docs")
        else:
            path.write_text(text, "utf-8")
            print(f"wrote {path.relative_to(ROOT)}")
    problems += broken_links()
    for problem in problems:
        print(f"manual: {problem}", file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
