@nothing_lost @op_apply
Feature: Landing a sandbox's work
  `apply` is a three-way merge into the source's working files. The source may be dirty and may have moved on.

  Background:
    Given a repository
    And a kept worktree sandbox

  Rule: Both sides' changes survive, and nothing is staged or committed

    @only_ours
    Scenario Outline: <case>
      Given the agent runs `<theirs>`
      And the user runs `<ours>`
      And the files in the source are noted as "before"
      When the user runs `sandkeeper apply box`
      Then in the source, `<check>` prints "<result>"
      And the user's index, HEAD, branches, config and hooks are untouched
      When the user runs `sandkeeper restore $UNDO`
      Then the files in the source are those noted as "before"

      Examples:
        | case                            | theirs                                                            | ours                                                                                                 | check                      | result       |
        | Two lines of one file           | sed -i 1s/.*/A/ src/app.py                                        | sed -i 12s/.*/B/ src/app.py                                                                          | grep -v line src/app.py    | A\nB         |
        | Commits on both sides           | echo A > a; git add a; git commit -qm a                           | echo B > b; git add b; git commit -qm b                                                              | cat a b                    | A\nB         |
        | A rename, and an edit           | git mv src/app.py main.py                                         | sed -i 1s/.*/B/ src/app.py; git add .                                                                | head -1 main.py; ls src    | B\nlib.py    |
        | An edit, and a renamed folder   | sed -i 1s/.*/A/ src/app.py; echo n > src/n                        | mv src lib                                                                                           | head -1 lib/app.py; ls src | A\nn         |
        | A deletion                      | rm -r src                                                         | echo B > b                                                                                           | ls                         | README.md\nb |
        | A mode, and an edit             | chmod +x README.md                                                | echo echo B > README.md                                                                              | ./README.md                | B            |
        | A link                          | ln -sf nowhere README.md                                          | true                                                                                                 | readlink README.md         | nowhere      |
        | A binary file                   | printf 'a\0\377' > bin                                            | echo B > b                                                                                           | od -An -tx1 bin            | \x2061 00 ff |
        | A file becomes a directory      | rm README.md; mkdir README.md; echo A > README.md/a               | echo B > b                                                                                           | cat README.md/a            | A            |
        | A directory becomes a file      | rm -r src; echo A > src                                           | mkdir src/empty                                                                                      | cat src                    | A            |
        | CRLF under text=auto            | printf 'A\r\n' > README.md                                        | echo '* text=auto' > .gitattributes                                                                  | cat README.md              | A\r          |
        | A file over the source's limit  | git config sandkeeper.maxFileSize 1k; seq 1000 > big; git add big | true                                                                                                 | tail -1 big                | 1000         |
        | A file in a nested repository   | mkdir lib; echo A > lib/a                                         | git init -q lib; echo B > lib/b                                                                      | cat lib/a lib/b            | A\nB         |
        | A driver that would drop a side | sed -i 1s/.*/A/ src/app.py                                        | echo '* merge=ours' > .gitattributes; git config merge.ours.driver true; sed -i 12s/.*/B/ src/app.py | grep -v line src/app.py    | A\nB         |

    Scenario: It can be repeated as the sandbox moves on
      Given the agent changes line 1 of "src/app.py" to "one"
      And the agent writes "scratch"
      And the user runs `sandkeeper apply box`
      And the user changes line 12 of "src/app.py" to "mine"
      And the agent changes line 1 of "src/app.py" to "two"
      And the agent deletes "scratch"
      When the agent runs `sandkeeper apply box`
      Then in the source, `grep -v line src/app.py; ls` prints "two\nmine\nREADME.md\nsrc"
      When the user runs `sandkeeper apply box --json`
      Then the answer has changes = `[]`
      When the user runs `sandkeeper remove box`
      Then nothing is left behind

    Scenario: A file that the sandbox only began to ignore is not deleted from the source
      Given the user writes "notes"
      And the user runs `sandkeeper create dirty --dirty`
      And the agent runs `echo notes >> .gitignore`
      When the user runs `sandkeeper apply dirty`
      Then the source has the work in "notes"

    @fault_rival
    Scenario: Eight sandboxes apply to one source at once
      Given the user runs `seq 80 > shared; git add shared; git commit -qm shared`
      When this program runs:
        """
        from concurrent.futures import ThreadPoolExecutor
        from threading import Barrier
        from sandkeeper import Keeper

        keeper, together = Keeper(), Barrier(8, timeout=120)

        def agent(n):
            with keeper.sandbox("repo") as box:
                box.run(["sed", "-i", f"{n * 10 + 5}s/.*/agent/", "shared"], check=True)
                together.wait()
                box.apply()
            return box.outcome.removed

        with ThreadPoolExecutor(8) as pool:
            print(sum(pool.map(agent, range(8))))
        """
      Then it prints "8\n"
      And in the source, `grep -c agent shared` prints "8"

  Rule: If it cannot all be done, nothing is changed

    Scenario Outline: A conflict: <case>
      Given the agent runs `echo harmless > other; <theirs>`
      And the user runs `<ours>`
      And the files in the source are noted as "before"
      When the user tries `sandkeeper apply box --json`
      Then it exits with 4
      And the answer has conflicts = `["<path>"]`
      And the answer has error.kind = `"conflict"`
      And the files in the source are those noted as "before"
      And there are 0 refs under "refs/sandkeeper/main"

      Examples:
        | case                           | theirs                         | ours                  | path      |
        | one line, uncommitted          | echo A > README.md             | echo B > README.md    | README.md |
        | an edit and a deletion         | rm README.md                   | echo B > README.md    | README.md |
        | two binary files               | printf 'A\0' > bin             | printf 'B\0' > bin    | bin       |
        | a file and a directory         | echo A > x                     | mkdir x; echo B > x/y | x         |
        | a file that the source ignores | echo A > .env; git add -f .env | echo B > .env         | .env      |

    @only_ours
    Scenario Outline: The source is in the middle of a <operation>
      Given the agent writes "new"
      And the user runs `git switch -qc side; echo 1 > README.md; git commit -qam 1; git switch -q main; echo 2 > README.md; git commit -qam 2; ! git <operation> side`
      And the files in the source are noted as "before"
      When the user tries `sandkeeper apply box`
      Then it exits with 3, saying "middle of a <operation>"
      And the files in the source are those noted as "before"
      And the user's index, HEAD, branches, config and hooks are untouched
      And in the source, `git <operation> --abort` succeeds

      Examples:
        | operation   |
        | merge       |
        | rebase      |
        | cherry-pick |

    @honest
    Scenario Outline: The sandbox has <work> that cannot be captured
      Given the user runs `git config sandkeeper.maxFileSize 1k`
      And the agent runs `echo new > new; <doing>`
      When the user tries `sandkeeper apply box`
      Then it exits with 3, saying "'thing' changed in the sandbox"
      And the source has no "new"

      Examples:
        | work            | doing                                                                 |
        | a large file    | seq 1000 > thing                                                      |
        | a clone         | git clone -q $SOURCE thing                                            |
        | a new submodule | git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),thing |

    Scenario: The source is no longer the same repository
      Given the user runs `mv .git ../away`
      When the user tries `sandkeeper apply box`
      Then it exits with 3, saying "no longer the sandbox's source"
      And in the source, `mv ../away .git` succeeds
