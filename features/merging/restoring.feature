@nothing_lost @op_restore
Feature: Taking a turn back
  `restore` makes the files match a checkpoint, and `revert` undoes one checkpoint alone. Each first takes a
  checkpoint of its own, the undo, and deletes or overwrites only what that holds.

  Background:
    Given a repository

  Rule: Restoring changes files and nothing else, and can be undone

    @only_ours
    Scenario: After a commit, with a file staged in one version and edited again
      Given the files in the source are noted as "first"
      And the user runs `sandkeeper checkpoint -m first`
      And the user runs `echo new > new; git add new; git commit -qm second; echo staged > README.md; git add .; echo later > README.md`
      And the files in the source are noted as "second"
      When the user runs `sandkeeper restore first --json`
      Then the answer has changes = `[{"path": "README.md", "status": "modified"}, {"path": "new", "status": "deleted"}]`
      And the files in the source are those noted as "first"
      When the user runs `sandkeeper restore $UNDO`
      Then the files in the source are those noted as "second"
      And the user's index, HEAD, branches, config and hooks are untouched

    Scenario: Chosen paths are literal, and relative to where the user is
      Given the user writes "src/*"
      And the user runs `sandkeeper checkpoint -m first`
      And the user runs `rm README.md src/*`
      When the user runs `sandkeeper -C src restore first -- '*' ../README.md`
      Then in the source, `ls README.md src` prints "README.md\n\nsrc:\n*"

    Scenario Outline: A chosen path <flaw>
      Given the user runs `sandkeeper checkpoint -m first`
      When the user tries `sandkeeper restore first -- <path>`
      Then it exits with <code>, saying "<words>"
      And there are 1 refs under "refs/sandkeeper"

      Examples:
        | flaw        | path    | code | words             |
        | is misspelt | scr     | 1    | Neither           |
        | is outside  | ../home | 2    | not a path in the |
        | is empty    | ''      | 2    | not a path in the |

    Scenario: A path that the checkpoint skipped cannot be restored, and that is said
      Given the user runs `git init -q sub; echo x > sub/x; sandkeeper checkpoint -m first`
      When the user tries `sandkeeper restore first -- sub/x`
      Then it exits with 1, saying "left out 'sub/x'"
      When the user runs `sandkeeper restore first`
      Then it says "'sub' was not restored: nested repository"

    Scenario: A chosen path may lead to the workspace through a link
      Given the user runs `sandkeeper checkpoint -m first; rm README.md src/lib.py; ln -s repo ../link`
      When the user runs `sandkeeper restore first -- $SCRATCH/link/README.md`
      Then in the source, `git status --short` prints " D src/lib.py"

    Scenario: An empty list of paths does not mean all of them
      Given the user runs `sandkeeper checkpoint -m first`
      When the library is asked to `source.restore("first", [])`
      Then it raises UsageError, saying "No path was given"

    Scenario: Other files are not rewritten, and a replaced file keeps its permissions
      Given the user runs `chmod 600 README.md; sandkeeper checkpoint -m first`
      And the user runs `echo x > README.md; chmod 700 README.md; stat -c '%i %z' src/* > ../stamps`
      When the user runs `sandkeeper restore first`
      Then in the source, `stat -c '%i %z' src/* | diff ../stamps -; stat -c %a README.md` prints "600"

    @only_ours
    Scenario: Nothing is written through a link, symbolic or hard
      Given the user runs `sandkeeper checkpoint -m first`
      And the user writes "../outside/lib.py"
      And the user runs `rm -r src README.md; ln -s ../outside src; ln ../outside/lib.py README.md`
      When the user runs `sandkeeper restore first`
      Then "src/lib.py" in the source holds "lib\n"
      And the source has the work in "../outside/lib.py"

  Rule: What the checkpoint never looked at is not deleted

    Scenario Outline: <case>
      Given the user runs `git config sandkeeper.maxFileSize 1k; <before>`
      And the user runs `sandkeeper checkpoint -m first`
      And the user runs `<after>`
      And the user writes "<path>"
      And the files in the source are noted as "before restoring"
      When the user runs `sandkeeper restore first --json`
      Then the source has the work in "<path>"
      When the user runs `sandkeeper restore $UNDO`
      Then the files in the source are those noted as "before restoring"

      Examples:
        | case                                         | before                                 | after                    | path    |
        | A file that is ignored now                   | true                                   | echo data/ >> .gitignore | data/x  |
        | A file that was ignored then                 | echo old > .env                        | : > .gitignore           | .env    |
        | A new file that would have been ignored then | true                                   | rm .gitignore            | build/x |
        | A file that info/exclude ignored then        | echo x > x; echo x > .git/info/exclude | : > .git/info/exclude    | x       |
        | A file that was too large then               | seq 1000 > big                         | true                     | big     |
        | A file in what was a nested repository       | git init -q sub                        | rm -r sub/.git           | sub/x   |

    Scenario Outline: The checkpoint has a file that is ignored now, and <state>
      Given the user writes "old" to "data/x"
      And the user runs `sandkeeper checkpoint -m first`
      And the user runs `echo data/ >> .git/info/exclude; <doing>`
      And the files in the source are noted as "before restoring"
      When the user runs `sandkeeper restore first`
      Then "data/x" in the source holds "old"
      When the user runs `sandkeeper restore $UNDO`
      Then the files in the source are those noted as "before restoring"

      Examples:
        | state   | doing                          |
        | changed | echo new > data/x              |
        | deleted | rm data/x; echo other > data/y |

  Rule: What cannot be saved is not overwritten

    Scenario Outline: <obstacle> is in the way
      Given sandkeeper has no special privileges
      And the user runs `git config sandkeeper.maxFileSize 1k; echo small > thing; mkdir a.log.d; echo x > a.log.d/x`
      And the user runs `sandkeeper checkpoint -m first`
      And the user runs `echo edit > README.md; <setup>`
      When the user tries `sandkeeper restore first`
      Then it exits with 3, saying "Changing '<path>'"
      And "README.md" in the source holds "edit\n"
      And there are 1 refs under "refs/sandkeeper"

      Examples:
        | obstacle                           | setup                                                    | path       |
        | A file over the size limit         | seq 1000 > thing                                         | thing      |
        | An unreadable file                 | chmod 0 thing                                            | thing      |
        | A directory with an ignored file   | rm thing; mkdir -p thing/deep; echo x > thing/deep/x.log | thing      |
        | A nested repository                | rm thing; git init -q thing                              | thing      |
        | A FIFO where a directory should be | rm -r a.log.d; mkfifo a.log.d                            | a.log.d/x  |
        | A read-only directory              | echo x > src/lib.py; chmod 555 src                       | src/lib.py |

    @fault_rival
    Scenario: Somebody saves a file just before it is replaced
      Given the user runs `sandkeeper checkpoint -m first`
      And the user writes "README.md"
      And just before call 1 to "stage.perform", somebody runs `printf 'work in README.MD' > README.md`
      When the library is asked to `source.restore("first")`
      Then it raises RefusedError, saying "Run the command again"
      And "README.md" in the source holds "work in README.MD"
      And nothing is left behind

  @recoverable @fault_kill
  Rule: After a kill, the same command finishes the job and returns the first undo

    Background:
      Given the files in the source are noted as "first"
      And the user runs `sandkeeper checkpoint -m first`
      And the user runs `echo data/ >> .gitignore; echo 1 > README.md; echo 2 > src/lib.py`
      And the files in the source are noted as "edited"
      And call 2 to "stage.perform" dies

    Scenario: Even after a purge, and with an ignored file that the half-done job has brought into view
      Given the user writes "data/x"
      When the library is asked to `source.restore("first")`
      And cleanup runs
      Then nothing is left behind
      And "README.md" in the source holds "1\n"
      When the user runs `sandkeeper restore first --dry-run`
      And the user runs `sandkeeper restore first`
      And the user deletes "data/x"
      Then the files in the source are those noted as "first"
      And there are 2 refs under "refs/sandkeeper"
      When the user runs `sandkeeper restore $UNDO`
      Then the files in the source are those noted as "edited"

    Scenario Outline: If <path> was edited meanwhile, a new undo holds that
      When the library is asked to `source.restore("first")`
      And the user writes "<path>"
      And the user runs `sandkeeper restore first`
      Then the files in the source are those noted as "first"
      When the user runs `sandkeeper restore $UNDO`
      Then the source has the work in "<path>"

      Examples:
        | path       |
        | README.md  |
        | src/app.py |

  @op_revert
  Rule: Reverting undoes one turn and leaves the others

    Background:
      Given the user runs `sandkeeper checkpoint -m start`
      And the user changes line 2 of "src/app.py" to "turn 1"
      And the user runs `echo 1 > one; rm src/lib.py`
      And the user runs `sandkeeper checkpoint -m "turn 1"`

    Scenario: Two agents edit different files and lines, and one turn is reverted
      Given the user changes line 11 of "src/app.py" to "turn 2"
      And the user writes "two"
      And the files in the source are noted as "both"
      When the user runs `sandkeeper revert "turn 1" --json`
      Then the answer has conflicts = `[]`
      And in the source, `git status --short; grep turn src/app.py` prints " M src/app.py\n?? two\nturn 2"
      When the user runs `sandkeeper restore $UNDO`
      Then the files in the source are those noted as "both"

    Scenario: A later turn changed the same line
      Given the user changes line 2 of "src/app.py" to "turn 2"
      And the files in the source are noted as "both"
      When the user tries `sandkeeper revert "turn 1" --json`
      Then it exits with 4
      And the answer has conflicts = `["src/app.py"]`
      And the files in the source are those noted as "both"

    Scenario: A file that the turn only stopped ignoring stays
      Given the user writes ".env"
      And the user runs `sandkeeper checkpoint; : > .gitignore; sandkeeper checkpoint -m "turn 2"`
      When the user runs `sandkeeper revert "turn 2"`
      Then the source has the work in ".env"

    Scenario Outline: The turn came after `<command>`, which is not undone with it
      Given the user runs `sandkeeper <command>`
      And the files in the source are noted as "before the turn"
      When the user runs `sandkeeper diff`
      Then it prints ""
      When the user writes "two"
      And the user runs `sandkeeper checkpoint -m "turn 2"; sandkeeper revert "turn 2"`
      Then the files in the source are those noted as "before the turn"

      Examples:
        | command                                                                 |
        | restore start                                                           |
        | restore start -- src/lib.py                                             |
        | run --apply -- sh -c 'rm README.md; mkdir README.md; touch README.md/a' |

    Scenario: The first checkpoint has nothing before it
      When the user tries `sandkeeper revert start`
      Then it exits with 3, saying "is the first"
