- name: Install git-lifeline
  env:
    OVERRIDE: ${{ vars.LIFELINE_SOURCE }}
  run: |
    LIFELINE_SOURCE=${OVERRIDE:-$LIFELINE_SOURCE}
    # include: install.sh
    echo "$tools/bin" >>"$GITHUB_PATH"
