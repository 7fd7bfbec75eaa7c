@op_create
Feature: Spares
  With `sandkeeper.spares` set, a removed sandbox's checkout is kept, and the next sandbox is made from it by
  rewriting only what differs.

  Background:
    Given a repository
    And the user runs `git config sandkeeper.spares 1; echo deep > src/deep; ln -s deep src/link; git add .; git commit -qm more`

  @honest @claimed
  Rule: A sandbox made from a spare cannot be told from a fresh one

    Scenario Outline: Its last user <did>
      Given the user runs `sandkeeper create first`
      And the agent runs `find . -name .git -prune -o -printf '%M %n %U %p %l\n' | sort > $SCRATCH/fresh; stat -c '%i %z' .gitignore > $SCRATCH/kept`
      And the files in the sandbox are noted as "fresh"
      And the agent runs `<doing>`
      And the user runs `sandkeeper remove first`
      When the user runs `sandkeeper create second`
      Then the files in the sandbox are those noted as "fresh"
      And in the sandbox, `find . -name .git -prune -o -printf '%M %n %U %p %l\n' | sort | diff $SCRATCH/fresh -` succeeds
      And in the sandbox, `git status --short --ignored; git ls-files -v | grep -v ^H || true; git reflog` prints ""
      And in the sandbox, `stat -c '%i %z' .gitignore | diff $SCRATCH/kept -` succeeds
      When the agent writes "src/deep"
      And the user runs `sandkeeper remove second`
      Then in the source, `git diff --name-only HEAD $(git for-each-ref --format='%(objectname) %(subject)' | awk '/of second/ {print $1}')` prints "src/deep"
      And nothing is left behind

      Examples:
        | did                          | doing                                                                            |
        | did nothing                  | true                                                                             |
        | left ignored files           | mkdir -p build/x empty; echo s > .env; echo l > src/a.log                        |
        | edited quietly               | echo LIB > src/lib.py; touch -r README.md src/lib.py                             |
        | changed modes                | chmod 600 README.md; chmod 700 src                                               |
        | set index flags, and commits | git update-index --skip-worktree README.md; git rm -q src/deep; git commit -qm x |
        | left a nested repository     | git clone -q $SOURCE src/nested                                                  |
        | changed types                | rm -r src README.md; ln -s $SOURCE/src src; mkdir README.md                      |
        | made a hard link             | ln README.md $SCRATCH/other                                                      |
        | deleted a directory          | rm -r src                                                                        |

    Scenario Outline: Meanwhile, <change>
      Given the user runs `<before>`
      And the user runs `sandkeeper warm`
      And the user runs `<doing>; git worktree add -q --detach ../fresh`
      And the source is "../fresh"
      And the files in the source are noted as "fresh"
      When the user runs `sandkeeper create box`
      Then the files in the sandbox are those noted as "fresh"
      And the repository is sound
      When the user runs `sandkeeper remove box`
      Then there is no rescue

      Examples:
        | change                          | before                        | doing                                                                                   |
        | HEAD has moved                  | true                          | git rm -q src/deep; echo n > n; git add n; git commit -qm n                             |
        | its commit has been collected   | true                          | git commit -q --amend -m x; git reflog expire --expire=now --all; git gc -q --prune=now |
        | the attributes have changed     | true                          | echo '* eol=crlf' > .gitattributes; git add .gitattributes; git commit -qm a            |
        | the settings have changed       | true                          | git config core.autocrlf true                                                           |
        | converted files' blobs are gone | git config core.autocrlf true | git gc -q --prune=now                                                                   |
        | somebody has edited the spare   | true                          | for f in ../state/spares/*/files; do echo x > $f/README.md; touch $f/x; done            |
        | its stamps have been damaged    | true                          | truncate -s 9 ../state/spares/*/stamps                                                  |
        | its root has another mode       | true                          | chmod 700 ../state/spares/*/files                                                       |

  @op_purge
  Rule: Spares are few, can be seen, and expire

    Scenario: warm fills them without running setup, and no more are ever kept
      Given the user runs `git config sandkeeper.spares 2; git config sandkeeper.setup 'touch $SCRATCH/ran'`
      When the user runs `sandkeeper warm --json`
      Then the answer has spares = `2`
      And the source has no "../ran"
      When the user runs `for n in a b c; do sandkeeper create $n; done; sandkeeper remove a b c`
      And a scan runs
      Then it reports 2 as kept
      When 8 days pass
      And cleanup runs
      Then in the source, `ls ../state/spares` prints ""

    @nothing_lost
    Scenario: What remove says has gone is not in the spare
      Given a kept worktree sandbox
      And the agent writes ".env"
      When the user runs `sandkeeper remove box`
      Then in the source, `ls -A ../state/spares/*/files` prints ".gitignore\nREADME.md\nsrc"

    Scenario: They are off by default
      Given the user runs `git config --unset sandkeeper.spares`
      When the user tries `sandkeeper warm`
      Then it exits with 2, saying "Turn them on"
