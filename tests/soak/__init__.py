"""Apps, commands, editors and servers that come, work and get killed at random."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))
