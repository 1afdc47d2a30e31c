"""Compiles one form with FFCx, and adds what ufl.c needs to call it.

usage: compile_form.py FILE FORM TYPE    (writes form.c here, and the folder of ufcx.h to `include`)
"""

import importlib
import math
import re
import runpy
import sys
from pathlib import Path
from typing import Any

SCALARS = {"f": "float", "d": "double", "g": "long double", "F": "float _Complex", "D": "double _Complex"}
NUMPY_SCALARS = {"f": "float32", "d": "float64", "g": "longdouble", "F": "complex64", "D": "complex128"}
BINDING = """
const long form_sizes[] = {{{sizes}}};
const char form_types[] = "{types}";
void tabulate_form(void *const roles[]) {{
  {kernel}(roles[0], roles[1], roles[2], roles[3], roles[4], roles[5]);
}}
"""


def load_form(path: str, name: str) -> Any:
    sys.path.insert(0, str(Path(path).parent))
    names = runpy.run_path(path)
    forms = [key for key, value in names.items() if isinstance(value, importlib.import_module("ufl").Form)]
    if name not in forms:
        sys.exit(f"'{Path(path).name}' has no form named '{name}'; it has: {', '.join(forms) or 'none'}")
    return names[name]


def dimension(element: Any) -> int:
    if not hasattr(element, "dim"):
        element = importlib.import_module("ffcx.element_interface").create_element(element)
    return int(element.dim)


def sizes_of(form: Any) -> list[int]:
    """In the order of UFCx's parameters. An interior facet has the data of two cells."""
    kind = form.integrals()[0].integral_type()
    cells = 2 if kind == "interior_facet" else 1
    geometry = form.ufl_domain().ufl_coordinate_element()
    return [
        math.prod(cells * dimension(each.ufl_element()) for each in form.arguments()),
        sum(cells * dimension(each.ufl_element()) for each in form.coefficients()),
        sum(math.prod(each.ufl_shape) for each in form.constants()),
        3 * cells * dimension(geometry) // form.ufl_domain().geometric_dimension(),
        0 if kind == "cell" else cells,
        2 if cells == 2 else 0,
    ]


def compile_form(form: Any, code: str) -> str:
    """FFCx's command line is the part of it that stays the same between releases."""
    ffcx = importlib.import_module("ffcx")
    takes_numpy_names = tuple(map(int, ffcx.__version__.split(".")[:2])) >= (0, 8)
    sys.modules["pragmacc_form"] = sys.modules[__name__]
    globals()["FORM"] = form
    Path("form.py").write_text("from pragmacc_form import FORM\nforms = [FORM]\n")
    scalar = (NUMPY_SCALARS if takes_numpy_names else SCALARS)[code]
    importlib.import_module("ffcx.main").main(["--scalar_type", scalar, "form.py"])
    return Path("form.c").read_text()


def main(path: str, name: str, code: str) -> None:
    if code not in SCALARS:
        sys.exit("the first parameter is the element tensor, so it must hold floating-point values")
    form = load_form(path, name)
    text = compile_form(form, code)
    kernels = set(re.findall(r"\bvoid (tabulate_tensor_\w+)\(", text))
    if len(kernels) != 1:
        sys.exit(
            f"'{name}' has {len(kernels)} kinds of integral, and a kernel is one; give each its own form"
        )
    sizes, types = ", ".join(map(str, sizes_of(form))), f"{code * 3}{code.lower()}iB"
    Path("form.c").write_text(text + BINDING.format(sizes=sizes, types=types, kernel=kernels.pop()))
    Path("include").write_text(importlib.import_module("ffcx.codegeneration").get_include_path())


if __name__ == "__main__":
    main(*sys.argv[1:])
