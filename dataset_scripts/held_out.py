"""Hash other people's test problems again: python -m dataset_scripts.held_out"""

import json

from text2opt.benchmarks.held_out import INDEX, statement_hash
from text2opt.benchmarks.loading import load_rows
from text2opt.benchmarks.sources import SOURCES

BY_NAME_ONLY = ("text2opt-bench", "miplib-nl", "nlp4lp")
"""These are very large downloads, or gated."""

if __name__ == "__main__":
    index, seen = {}, set[str]()
    for name, splits in SOURCES.items():
        if name not in BY_NAME_ONLY:
            hashes = {statement_hash(row) for split in splits for row in load_rows(name, split)}
            index[name] = " ".join(sorted(hashes - seen))
            seen |= hashes
    INDEX.write_text(json.dumps(index, indent=1) + "\n", encoding="utf-8")
    print(f"Wrote {len(seen):,} hashes to {INDEX}.")
