"""The user's own: `the source has a pre-commit hook that {script}`."""

_TO_THE_TOP = 'cd "$(dirname "$0")/../.."'

HOOKS = {
    "goes to the project by its own path, and stages every edit": f"{_TO_THE_TOP}; git add -u",
    'goes to the project by its own path, and refuses "BROKEN"': f"{_TO_THE_TOP}; ! grep -r BROKEN src",
    'sorts "src/app.py"': "sort -o src/app.py src/app.py; git add src/app.py",
    'unstages "notes.md"': "git reset -q -- notes.md",
}
