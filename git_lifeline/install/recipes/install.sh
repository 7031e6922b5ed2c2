if [ -z "$LIFELINE_SOURCE" ]; then
  echo "error: this job does not know where to install git-lifeline from" >&2
  echo "hint: set LIFELINE_SOURCE to git+URL@COMMIT, in this job's file. A CI variable does not reach forks." >&2
  exit 1
fi
tools=$(mktemp -d)
# Without -I, Python would import modules from the checkout.
python3 -I -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check -- "$LIFELINE_SOURCE"
