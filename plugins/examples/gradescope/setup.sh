#!/usr/bin/env bash
# Gradescope runs this once, as it builds the autograder. See docs/teaching.md.
set -euo pipefail
cd /autograder/source

# The image's Python is 3.10, which is too old, and Gradescope needs it left as it is.
# So uv fetches a newer one, and Plyground gets an environment of its own.
apt-get update
apt-get install --yes python3-pip
python3 -m pip install --target /opt/uv uv
/opt/uv/bin/uv venv --python 3.11 /opt/plyground

# The wheels are Plyground's and any plugin's. Other packages go in requirements.txt.
touch requirements.txt
/opt/uv/bin/uv pip install --python /opt/plyground --compile-bytecode ./*.whl -r requirements.txt

# A rubric that cannot be used here should fail the build, and not each student's submission.
trial=$(mktemp --directory)
echo 'def choose_move(turn): return turn.board.legal_moves()[0]' > "$trial/bot.py"
/opt/plyground/bin/plyground grade "$trial/bot.py" --no-sandbox --rubric rubric.toml --out "$trial/grades"
