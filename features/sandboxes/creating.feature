@op_create
Feature: Making a sandbox
  A sandbox is a checkout of a commit, or a copy of the files as they are. Making one changes nothing of the
  user's, and a request that makes no sense is refused before anything exists.

  Background:
    Given a repository

  @only_ours
  Rule: A sandbox has what was asked for, and the source does not notice

    Scenario: By default it is a detached checkout of HEAD, and only its path is printed
      Given the files in the source are noted as "committed"
      And the user writes "uncommitted"
      When the user runs `sandkeeper create spike`
      Then it prints "$BOX\n"
      And the files in the sandbox are those noted as "committed"
      And in the sandbox, `git status --short --branch` prints "## HEAD (no branch)"
      And in the source, `stat -c %a $SANDKEEPER_HOME` prints "700"
      And the user's index, HEAD, branches, config and hooks are untouched

    Scenario: --dirty brings uncommitted work, but not ignored files
      Given the user runs `echo new > new; rm src/lib.py; echo edit > README.md; ln -s new link`
      And the files in the source are noted as "dirty"
      And the user writes "debug.log"
      When the user runs `sandkeeper create --dirty --json`
      Then the answer has kind = `"worktree"`
      And the files in the sandbox are those noted as "dirty"

    Scenario: A copy has the files as they are, with the same things staged
      Given the user runs `echo s > staged; git add staged; echo l > debug.log; mkdir empty; ln -s /etc out; mkfifo pipe`
      And the user runs `chmod 600 README.md; chmod 555 src; touch -d 2001-01-01 staged; truncate -s 3M holes`
      And the files in the source are noted as "all"
      When the user runs `sandkeeper create --copy`
      Then it says "'pipe' was not copied"
      And the files in the sandbox are those noted as "all"
      And in the sandbox, `stat -c %a README.md src empty; date -r staged +%Y; stat -c %b holes` prints "600\n555\n755\n2001\n0"
      And in the sandbox, `git diff --cached --name-only` prints "staged"
      When the agent runs `git commit -qm theirs`
      Then the user's index, HEAD, branches, config and hooks are untouched

    Scenario: No .git file in a copy points at the source's metadata
      Given the user runs `git worktree add -q --detach inner; git init -q own`
      When the user runs `sandkeeper create --copy`
      Then the sandbox has no "inner/.git"
      And in the sandbox, `test -d own/.git; ! grep -rl "$SOURCE/.git/worktrees/inner" .` succeeds

    Scenario: A copy of a directory that holds the state directory leaves that out
      Given the variable SANDKEEPER_HOME is "$SOURCE/state"
      When the user runs `test ! -e "$(sandkeeper create box --copy)/state"; sandkeeper checkpoint; sandkeeper remove box`
      Then in the source, `git ls-tree -r --name-only $(git rev-list -1 --glob=refs/sandkeeper) | grep -c state || true` prints "0"

    Scenario Outline: --from takes <what>
      Given the user runs `git tag -a -m old v1; git update-ref refs/remotes/origin/old HEAD; git commit -q --allow-empty -m second`
      And the user runs `git config branch.autoSetupMerge always`
      When the user runs `sandkeeper create --from '<revision>' --branch topic`
      Then in the sandbox, `git log -1 --format=%s; git branch --show-current` prints "first\ntopic"
      When the user runs `sandkeeper remove $BOX`
      Then the user's index, HEAD, branches, config and hooks are untouched

      Examples:
        | what                  | revision   |
        | an annotated tag      | v1         |
        | a remote-tracking ref | origin/old |
        | an expression         | HEAD~1     |
        | a search              | :/first    |

    Scenario: --from a checkpoint checks out the HEAD noted there, and restores the files
      Given the user writes "notes.md"
      And the user runs `sandkeeper checkpoint -m "turn 1"`
      And the files in the source are noted as "turn 1"
      And the user runs `git add -A; git commit -qm second; rm README.md`
      When the user runs `sandkeeper create --from "turn 1"`
      Then the files in the sandbox are those noted as "turn 1"
      And in the sandbox, `git log --format=%s; git status --short` prints "first\n?? notes.md"

    @claimed
    Scenario: A name can be used again, but a path never is
      Given the user runs `sandkeeper create spike > ../first`
      When the user tries `sandkeeper create spike`
      Then it exits with 3, saying "already a sandbox named 'spike'"
      When the user runs `sandkeeper remove spike`
      And the user runs `sandkeeper create spike`
      Then in the source, `test "$(cat ../first)" != "$BOX"` succeeds

  @all_or_nothing
  Rule: Bad input gets one clear message with a hint, and leaves nothing

    Scenario Outline: <input>
      Given the user runs `<setup>`
      When the user tries `sandkeeper <arguments>`
      Then it exits with <code>, saying "<words>"
      And it gives one error with a hint
      And it prints ""
      And nothing is left behind
      And the user's index, HEAD, branches, config and hooks are untouched

      Examples:
        | input                        | setup                                    | arguments                         | code | words                    |
        | No such directory            | true                                     | -C nowhere create                 | 1    | no directory 'nowhere'   |
        | A bare repository            | git init -q --bare ../bare               | -C ../bare create                 | 1    | bare repository          |
        | A bare .git                  | git init -q --bare ../b/.git             | -C ../b create                    | 1    | bare repository          |
        | Inside a git directory       | true                                     | -C .git/refs checkpoint           | 1    | no working files         |
        | A .git that leads nowhere    | mkdir x; echo gitdir: /none > x/.git     | -C x create                       | 1    | does not lead            |
        | A hollow .git                | mkdir -p x/.git; touch x/.git/HEAD       | -C x checkpoint                   | 1    | does not lead            |
        | An unknown revision          | true                                     | create --from nope                | 1    | no revision              |
        | A revision that is a file    | true                                     | create --from HEAD:README.md      | 1    | no revision              |
        | A revision like an option    | true                                     | create --from=--all               | 2    | cannot be a revision     |
        | A name that climbs           | true                                     | create ../x                       | 2    | cannot be a sandbox      |
        | A name like an option        | true                                     | create -- -rf                     | 2    | cannot be a sandbox      |
        | An unknown option            | true                                     | create -rf                        | 2    | Unexpected argument      |
        | An empty name                | true                                     | create ''                         | 2    | cannot be a sandbox      |
        | A long name                  | true                                     | create $(printf %065d 0)          | 2    | up to 64                 |
        | A long label                 | true                                     | checkpoint -m $(printf %01001d 0) | 2    | Keep it to 1000          |
        | A bad branch                 | true                                     | create --branch a..b              | 2    | cannot be a branch       |
        | A branch with no repository  | mkdir ../plain                           | -C ../plain create --branch b     | 2    | no branches              |
        | --from with --dirty          | true                                     | create --from HEAD --dirty        | 2    | cannot go with           |
        | --from with --copy           | true                                     | create --from HEAD --copy         | 2    | cannot go with           |
        | A bad time to live           | true                                     | create --ttl soon                 | 2    | such as 30s              |
        | A bad setting                | git config sandkeeper.maxFileSize huge   | create                            | 2    | sandkeeper.maxFileSize   |
        | A bad count                  | git config sandkeeper.keepCheckpoints 0  | checkpoint                        | 2    | 1 or more                |
        | A bad filter name            | git config sandkeeper.storedFilters 'a*' | checkpoint                        | 2    | filter names             |
        | No command                   | true                                     |                                   | 2    | No command               |
        | An unknown command           | true                                     | frobnicate                        | 2    | invalid choice           |
        | An unknown sandbox           | true                                     | remove ghost                      | 1    | no sandbox 'ghost'       |
        | A path that is no sandbox    | true                                     | remove $SOURCE                    | 1    | no sandbox               |
        | An unknown checkpoint        | true                                     | restore ghost                     | 1    | no checkpoint 'ghost'    |
        | Nothing to compare with      | true                                     | diff                              | 1    | no checkpoint to compare |
        | A file for a state directory | touch ../state                           | create                            | 1    | Set SANDKEEPER_HOME      |

    Scenario Outline: Git is <trouble>
      Given the user runs `mkdir ../path; ln -s $SCRATCH/bin/sandkeeper ../path; <setup>`
      When the user tries `PATH=$SCRATCH/path; sandkeeper create`
      Then it exits with 1, saying "<words>"
      And it says "Install git 2.39"
      And it gives one error with a hint
      And the source has no "../state"

      Examples:
        | trouble | setup                                                                             | words             |
        | missing | true                                                                              | was not found     |
        | too old | printf '#!/bin/sh\necho git version 2.30.2\n' > ../path/git; chmod +x ../path/git | 2.30.2 is too old |
        | broken  | printf '#!/bin/sh\nexit 9\n' > ../path/git; chmod +x ../path/git                  | could not be run  |

    Scenario: Another user owns the repository
      Given this machine can run `test $(id -u) = 0`
      And the user runs `chown -R 12345 .`
      When the user tries `sandkeeper create`
      Then it exits with 1, saying "git config --global --add safe.directory $SOURCE"
      And the source has no "../state"

    @fault_failure
    Scenario: A required smudge filter fails
      Given the user runs `echo '*.py filter=bad' > .git/info/attributes; git config filter.bad.smudge false; git config filter.bad.required true`
      And the files in the source are noted as "before"
      When the user tries `sandkeeper run --apply -- true`
      Then it exits with 125, saying "smudge filter bad failed"
      And the files in the source are those noted as "before"
      And there is no rescue
      And nothing is left behind
