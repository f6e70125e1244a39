import re
from pathlib import Path

import benchmarks


def test_every_benchmark_has_a_tiny_run():
    root = Path(benchmarks.__file__).parent
    commands = [path for path in root.rglob("*.py") if '__name__ == "__main__"' in path.read_text()]
    names = {".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__main__") for path in commands}
    tests = "".join(path.read_text() for path in Path(__file__).parent.glob("test_*.py"))
    assert names == set(re.findall(r'\brun\(\s*"([\w.]+)"', tests))
