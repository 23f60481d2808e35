"""compare_fortran.py HEADER MODULE PROTOTYPES: fails unless the Fortran module declares what the C header does.

PROTOTYPES is gfortran's C form of the module. Names and their order must agree, and so must each argument's size.
"""

import re
import sys
from pathlib import Path

header, module, prototypes = (re.sub(r"//.*|/\*[\s\S]*?\*/", "", Path(path).read_text()) for path in sys.argv[1:])

# gfortran writes a type(c_ptr) as void *, whether or not it is passed by value.
KINDS = [
    (r".*[*(].*|lanework_progress", "pointer"),
    (r"int32_t|int|lanework_operation|lanework_type|lanework_status", "32 bits"),
    (r"int64_t|long|size_t", "64 bits"),
]


def described(declarations, separator):
    for declaration in filter(lambda text: text.strip() not in ("", "void"), declarations.split(separator)):
        kind, name, length = re.fullmatch(r"\s*(.*?)\s*(\w+)(\[\d+\])?(?:\)\(\))?\s*", declaration).groups()
        yield next((word for pattern, word in KINDS if re.fullmatch(pattern, kind)), kind), name, length


def declared(text):
    functions = re.findall(r"(lanework_\w+) ?\(([^()]*)\);", text)
    structs = re.findall(r"typedef struct (\w+) \{(.*?)\}", text, re.S)
    return {
        name: list(described(body, mark)) for found, mark in [(functions, ","), (structs, ";")] for name, body in found
    }


in_c, in_fortran = declared(header), declared(prototypes)
assert len(in_c) > 20
for name in in_c | in_fortran:
    assert in_c.get(name) == in_fortran.get(name), (name, in_c.get(name), in_fortran.get(name))
constants = dict(re.findall(r"#define (LANEWORK_\w+) (\d+)", header))
assert constants == dict(re.findall(r"parameter :: (LANEWORK_\w+) = (\d+)", module))
