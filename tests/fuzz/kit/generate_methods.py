"""Lists every method that the headers declare, so that a new one is fuzzed without being named.

    generate_methods.py OUTPUT.c HEADER...
"""
import pathlib
import re
import sys

output, *headers = map(pathlib.Path, sys.argv[1:])
text = "".join(header.read_text(encoding="utf-8") for header in headers)
names = re.findall(r"\w+", " ".join(re.findall(r"^extern const sl_method ([^;]+);", text, re.M)))
output.write_text(
    '#include "tests/fuzz/kit/fuzz.h"\n'
    + "".join(f"extern const sl_method {name};\n" for name in names)
    + "const sl_method *const all_methods[] = {\n"
    + "".join(f"    &{name},\n" for name in names)
    + "    NULL,\n};\n", encoding="utf-8")
