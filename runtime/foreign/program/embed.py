"""Checks a Python kernel, and prints the C file that holds its text and names this interpreter.

usage: embed.py FILE FUNCTION CALLER [--needs-imports]

It exits with UNSUITED if this interpreter cannot be embedded or, when asked, lacks what the file imports.
"""

import ast
import importlib.util
import symtable
import sys
import sysconfig
import traceback
from pathlib import Path

UNSUITED = 3


def shared_library() -> Path | None:
    name = sysconfig.get_config_var("INSTSONAME") or ""
    names = [name, f"libpython{sysconfig.get_config_var('LDVERSION')}.so.1.0"]
    paths = [Path(sysconfig.get_config_var("LIBDIR") or "", each) for each in names if ".so" in each]
    return next((path for path in paths if path.is_file()), None)


def imports_of(tree: ast.Module) -> set[str]:
    names = {alias.name for node in tree.body if isinstance(node, ast.Import) for alias in node.names}
    names |= {node.module for node in tree.body if isinstance(node, ast.ImportFrom) and node.module}
    return {name.partition(".")[0] for name in names}


def check(path: Path, function: str) -> ast.Module:
    try:
        tree = ast.parse(path.read_bytes(), str(path))
        names = symtable.symtable(ast.unparse(tree), str(path), "exec").get_symbols()
    except (SyntaxError, ValueError) as error:
        sys.exit("".join(traceback.format_exception_only(error)).rstrip())
    has_star = any(isinstance(node, ast.alias) and node.name == "*" for node in ast.walk(tree))
    if not has_star and not any(name.get_name() == function and name.is_local() for name in names):
        sys.exit(f"'{path.name}' defines no '{function}'")
    return tree


def c_array(name: str, text: str) -> str:
    numbers = ",".join(map(str, text.encode(errors="surrogateescape")))
    return f"const char {name}[] = {{{numbers},0}};"


def main(file: str, function: str, caller: str, *options: str) -> None:
    path, library = Path(file).resolve(), shared_library()
    if not library or not importlib.util.find_spec("_ctypes"):
        sys.exit(UNSUITED)
    imports = imports_of(check(path, function))
    sys.path[0] = str(path.parent)
    if options and not all(importlib.util.find_spec(name) for name in imports):
        sys.exit(UNSUITED)
    facts = f"KERNEL = {(str(path), path.read_bytes(), function)!a}\n"
    print(c_array("python_library", str(library)))
    print(c_array("python_executable", sys.executable))
    print(c_array("python_program", facts + Path(caller).read_text()))


if __name__ == "__main__":
    main(*sys.argv[1:])
