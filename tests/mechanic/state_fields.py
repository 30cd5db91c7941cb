#!/usr/bin/env python3
"""state_fields.py CC: fails if a member of a state struct is in no field table.

Such a member is not hashed or sent, and is zero after a correction. Sizes cannot show it, as it may lie in what
was padding. So the members come from the compiler's debug information, and the rows from its preprocessor."""
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Each kind lists the members of Entity that it uses. These name the slot, or say what a client has put in it.
NOT_STATE = {"id", "alive", "ghost"}


def run(*words):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def read_dwarf(path):
    """Entries by offset. Each has its attributes, its "tag" and its "children"."""
    entries, parents = {}, []
    for line in run("readelf", "--debug-dump=info", path).splitlines():
        if head := re.match(r" <(\d+)><(\w+)>: Abbrev Number: \d+ \(DW_TAG_(\w+)", line):
            entry = entries[f"<0x{head[2]}>"] = {"tag": head[3], "children": []}
            parents[int(head[1]):] = [entry]
            if len(parents) > 1:
                parents[-2]["children"].append(entry)
        elif attribute := re.match(r" +<\w+> +DW_AT_(\w+) *:.* (\S+)$", line):
            entry[attribute[1]] = attribute[2]
    return entries


def unlisted(entries, entry, path, rows):
    """The paths under an entry that no row covers, such as ".ropes[1].ticks"."""
    if path in rows or (path == ".entity" and entry.get("name") == "Entity"):
        return []
    if entry["tag"] in ("typedef", "member"):
        return unlisted(entries, entries[entry["type"]], path, rows)
    if path and not any(row.startswith((path + ".", path + "[")) for row in rows):
        return [path]
    if entry["tag"] == "array_type":
        bounds = entry["children"][0]
        count = int(bounds["count"], 0) if "count" in bounds else int(bounds["upper_bound"], 0) + 1
        parts = [(entries[entry["type"]], f"{path}[{i}]") for i in range(count)]
    else:
        parts = [(member, f"{path}.{member['name']}") for member in entry["children"]]
    return [missing for part, name in parts for missing in unlisted(entries, part, name, rows)]


def inspect(compiler, source):
    """Maps each state struct in a source file to the members that its tables lack."""
    command = [compiler, "-std=c11", f"-I{ROOT}/shared", f"-I{ROOT}/shared/engine", source]
    text = re.sub(r"\s", "", run(*command, "-E", "-P"))
    rows = {name: set() for name in re.findall(r"\.(?:part_)?size=sizeof\((\w+)\)", text)}
    for name, member in re.findall(r"\.offset=__builtin_offsetof\((\w+),([^)]+)\)", text):
        rows.setdefault(name, set()).add("." + member)
    with tempfile.NamedTemporaryFile() as output:
        run(*command, "-c", "-g", "-fno-eliminate-unused-debug-types", "-o", output.name)
        entries = read_dwarf(output.name)
    types = {entry["name"]: entry for entry in entries.values() if entry["tag"] == "typedef"}
    return {name: set(unlisted(entries, types[name], "", rows[name])) for name in rows}


def main(compiler):
    problems, unused, checked = [], [], set()
    for source in sorted([*ROOT.glob("shared/**/*.c"), *ROOT.glob("tests/mechanic/*.c")]):
        if not re.search(r"const Mechanic \w+ =", source.read_text()):
            continue
        for name, missing in inspect(compiler, source).items():
            checked.add(name)
            if name == "Entity":
                unused.append(missing)
            else:
                problems += [f"{source.relative_to(ROOT)}: {name}{path}" for path in sorted(missing)]
    assert {"Entity", "Player", "Hands", "Dasher", "Orb"} <= checked, f"only {checked} were found"
    problems += [f"Entity{path}" for path in set.intersection(*unused) if path[1:] not in NOT_STATE]
    print("checked", *sorted(checked))
    sys.exit("\n".join(f"{problem} is in no field table" for problem in problems) or None)


main(sys.argv[1])
