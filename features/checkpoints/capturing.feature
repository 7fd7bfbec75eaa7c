@honest @op_checkpoint
Feature: A checkpoint is never silently wrong
  It holds the exact bytes of every file that is not ignored, and names whatever it had to leave out.

  Background:
    Given a repository

  Rule: No edit is missed, whatever git has been told

    Scenario Outline: <case>
      Given the user runs `<setup>`
      And the user runs `sandkeeper checkpoint`
      And the user runs `<edit>`
      And the files in the source are noted as "edited"
      When the user runs `sandkeeper checkpoint -m edited`
      And the user runs `find . -path ./.git -prune -o ! -type d -exec rm {} +`
      And the user runs `sandkeeper restore edited`
      Then the files in the source are those noted as "edited"
      And the user's index, HEAD, branches, config and hooks are untouched

      Examples:
        | case                               | setup                                                                                    | edit                                                                                                                               |
        | An assume-unchanged file           | git update-index --assume-unchanged README.md                                            | echo x > README.md                                                                                                                 |
        | A skip-worktree file               | git update-index --skip-worktree README.md                                               | echo x > README.md                                                                                                                 |
        | A deleted skip-worktree file       | git update-index --skip-worktree README.md                                               | rm README.md                                                                                                                       |
        | A tracked file that is ignored     | mkdir build; echo a > build/a; echo a > a.log; git add -f .                              | echo x > a.log; echo x > build/a                                                                                                   |
        | A file that is force-added later   | echo a > a.log                                                                           | git add -f a.log                                                                                                                   |
        | A file that stops being ignored    | echo a > a.log                                                                           | echo .env > .gitignore                                                                                                             |
        | One that info/exclude lets go      | echo a > a; echo a > .git/info/exclude                                                   | : > .git/info/exclude                                                                                                              |
        | One that the user's ignores let go | echo a > a; mkdir -p ~/.config/git; echo a > ~/.config/git/ignore                        | : > ~/.config/git/ignore                                                                                                           |
        | Only the executable bit            | git config core.fileMode false                                                           | chmod +x README.md                                                                                                                 |
        | Two directories swapped            | mkdir a b; echo 1 > a/f; echo 2 > b/f                                                    | mv a t; mv b a; mv t b                                                                                                             |
        | CRLF under text=auto               | echo '* text=auto' > .gitattributes                                                      | printf 'a\r\nb\n' > README.md                                                                                                      |
        | LF under autocrlf                  | git config core.autocrlf true; git config core.safecrlf true                             | printf 'a\nb\r\n' > README.md                                                                                                      |
        | A filter that strips content       | echo '*.md filter=strip' > .gitattributes; git config filter.strip.clean 'sed /output/d' | printf 'code\noutput\n' > README.md                                                                                                |
        | An ident, and another encoding     | echo '*.md ident working-tree-encoding=UTF-16' > .gitattributes                          | echo '$Id: mine $' > README.md                                                                                                     |
        | Awkward names                      | true                                                                                     | for n in 漢字 'a b' "$(printf 'a\nb')" -rf '*' ':(glob)x' '"' '\' "$(printf '\377')"; do mkdir ./"$n"; echo "$n" > ./"$n/$n"; done |

    Scenario: An edit keeps the size and the modification time, and follows the last checkpoint at once
      When this program runs:
        """
        import os, subprocess
        from sandkeeper import Keeper

        workspace = Keeper().workspace("repo")
        for turn in "0123456789":
            with open("repo/README.md", "r+") as file:
                file.write(turn)
            os.utime("repo/README.md", (1e9, 1e9))
            shown = subprocess.check_output(["git", "-C", "repo", "show", f"{workspace.checkpoint()}:README.md"])
            print(shown[:1].decode(), end="")
        """
      Then it prints "0123456789"

    Scenario: A second write through a memory map changes no time stamp
      When this program runs:
        """
        import mmap, subprocess
        from sandkeeper import Keeper

        workspace = Keeper().workspace("repo")
        with open("repo/README.md", "r+b") as file, mmap.mmap(file.fileno(), 0) as memory:
            memory[:1] = b"1"
            for _ in range(3):
                workspace.checkpoint()
            memory[:1] = b"2"
        print(subprocess.check_output(["git", "-C", "repo", "show", f"{workspace.checkpoint()}:README.md"]))
        """
      Then it prints "b'2ead me\\n'\n"

    Scenario Outline: The stat cache <trouble>
      Given the user writes "untracked/file"
      And the user runs `sandkeeper checkpoint; sandkeeper checkpoint`
      And the user runs `<doing>`
      When the user runs `sandkeeper checkpoint`
      Then the repository is sound
      And in the source, `git show $(git for-each-ref --format='%(objectname)' refs/sandkeeper | tail -1):untracked/file` prints "work in untracked/file"

      Examples:
        | trouble                             | doing                                                                                                          |
        | outlives its refs and their objects | git for-each-ref --format='delete %(refname)' refs/sandkeeper \| git update-ref --stdin; git gc -q --prune=now |
        | is truncated                        | truncate -s 100 ../state/caches/*                                                                              |
        | is damaged                          | sed -i s/file/elif/ ../state/caches/*                                                                          |

    Scenario: Unchanged files are not read again
      Given the user runs `echo '*.py filter=lfs' > .git/info/attributes; git config filter.lfs.clean 'echo %f >> $SCRATCH/read; cat'`
      And the user runs `sandkeeper checkpoint; sandkeeper checkpoint; : > ../read; git gc -q`
      And the user writes "src/lib.py"
      When the user runs `sandkeeper checkpoint`
      Then in the source, `cat ../read` prints "src/lib.py"

  Rule: What cannot be captured is named, and the rest is captured

    Scenario Outline: <case>
      Given sandkeeper has no special privileges
      And the user runs `<setup>`
      And the user writes "README.md"
      When the user runs `sandkeeper checkpoint --json`
      Then the answer names "<path>" as skipped, because "<reason>"
      And in the source, `git show $(git for-each-ref --format='%(objectname)' refs/sandkeeper):README.md` prints "work in README.md"
      And the repository is sound

      Examples:
        | case                               | setup                                                                              | path           | reason            |
        | A nested repository with no commit | git init -q sub                                                                    | sub            | nested repository |
        | A nested repository with a commit  | git clone -q . sub                                                                 | sub            | nested repository |
        | An unreadable file                 | chmod 0 src/lib.py                                                                 | src/lib.py     | unreadable        |
        | An unreadable directory            | chmod 0 src                                                                        | src            | unreadable        |
        | A directory that cannot be entered | chmod 400 src                                                                      | src/lib.py     | unreadable        |
        | A FIFO in place of a tracked file  | rm src/lib.py; mkfifo src/lib.py                                                   | src/lib.py     | not a regular     |
        | A FIFO named .gitignore            | mkfifo src/.gitignore; echo x > src/x                                              | src/.gitignore | not a regular     |
        | A FIFO named .gitattributes        | git config filter.lfs.clean cat; mkfifo .gitattributes                             | .gitattributes | not a regular     |
        | A socket                           | perl -MSocket -e 'socket S, AF_UNIX, SOCK_STREAM, 0; bind S, pack_sockaddr_un "s"' | s              | not a regular     |
        | A name that git reserves           | mkdir .GIT; echo x > .GIT/config                                                   | .GIT           | reserves          |
        | A link named .gitmodules           | ln -s README.md .gitmodules                                                        | .gitmodules    | reserves          |

    Scenario: Files vanish, shrink and change their type in the middle of the capture
      Given the user runs `for n in a.big b.big vanishes shrinks link; do echo content > $n; done; echo '*.big filter=lfs' > .git/info/attributes`
      And the user runs `git config filter.lfs.clean 'rm -f b.big vanishes; echo x > shrinks; ln -sf /etc/passwd link; cat'`
      When the user runs `sandkeeper checkpoint --json`
      Then the answer has skipped.path = `["link"]`
      And in the source, `git diff --name-only HEAD $(git for-each-ref --format='%(objectname)' refs/sandkeeper)` prints "a.big\nshrinks"

    Scenario: A name that is not UTF-8 is given exactly in JSON
      Given the user runs `sandkeeper checkpoint`
      And the user writes "caf\xe9"
      When the user runs `sandkeeper diff --json`
      Then the answer has changes = `[{"path": "caf\ufffd", "status": "added", "path_base64": "Y2Fm6Q=="}]`

  Rule: LFS files stay pointers in the object store, and come back as content

    Scenario: Through restore, apply and a rescue
      Given this machine can run `git lfs version`
      And the user runs `git lfs install --skip-repo; git lfs track '*.bin'`
      And the user writes 300 kB to "model.bin"
      And the user runs `git add .; git commit -qm model; rm .git/hooks/*`
      And the user writes 300 kB to "model.bin"
      And the files in the source are noted as "trained"
      When the user runs `sandkeeper checkpoint -m trained`
      Then in the source, `git show $(git for-each-ref --format='%(objectname)' refs/sandkeeper):model.bin | head -c 7` prints "version"
      When the user writes 200 kB to "model.bin"
      And the user deletes ".gitattributes"
      And the user runs `sandkeeper restore trained`
      Then the files in the source are those noted as "trained"
      When the user runs `sandkeeper create box --dirty`
      Then the files in the sandbox are those noted as "trained"
      When the agent writes 100 kB to "model.bin"
      And the files in the sandbox are noted as "tuned"
      And the user runs `sandkeeper apply box; sandkeeper remove box`
      Then the files in the source are those noted as "tuned"
      And in the source, `test $(git cat-file -s $RESCUE:model.bin) -lt 200` succeeds
      When the user runs `sandkeeper create --from $RESCUE`
      Then the files in the sandbox are those noted as "tuned"
      And the user's index, HEAD, branches, config and hooks are untouched

  Rule: Restoring is the identity, on any tree

    @op_restore @nothing_lost @untraced
    Scenario: Random trees with odd names, links, modes, binary files and type changes
      Then for random trees, restoring a checkpoint and then its undo gives each tree back
