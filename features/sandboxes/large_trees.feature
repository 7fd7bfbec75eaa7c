@honest
Feature: The quick ways give the same results
  Large trees are copied and deleted by several threads, a fresh checkout is not read again, and many objects go
  into one pack.

  Background:
    Given a repository

  @op_create @op_remove @op_restore
  Rule: Size changes nothing but the time

    Scenario Outline: A <kind> sandbox of many directories
      Given the user runs `for a in $(seq 8); do for b in $(seq 8); do mkdir -p $a/$b; for c in 1 2 3 4; do echo $a$b$c > $a/$b/$c; done; done; done; git add .; git commit -qm many`
      And the user writes "../outside/precious"
      And the files in the source are noted as "many"
      And a kept <kind> sandbox
      Then the files in the sandbox are those noted as "many"
      When the agent runs `for f in ?/?/?; do echo edit >> $f; done; ln -s $SCRATCH/outside 1/1/link`
      And the files in the sandbox are noted as "edited"
      And the user runs `sandkeeper apply box`
      And the user runs `sandkeeper remove box`
      Then the files in the source are those noted as "edited"
      And the source has the work in "../outside/precious"
      And nothing is left behind

      Examples:
        | kind     |
        | worktree |
        | copy     |

    Scenario Outline: A checkout's start has the bytes that are on the disk, under <conversion>
      Given the user runs `printf 'a $Id$\n' > README.md; <setup>; git add .; git commit -qm converted`
      And a kept worktree sandbox
      And the files in the sandbox are noted as "start"
      And the agent runs `! git cat-file blob HEAD:README.md | cmp -s - README.md; rm README.md`
      When the agent runs `sandkeeper restore start`
      Then the files in the sandbox are those noted as "start"

      Examples:
        | conversion                   | setup                                                                        |
        | eol=crlf                     | echo '*.md eol=crlf' > .gitattributes                                        |
        | core.autocrlf                | git config core.autocrlf true                                                |
        | core.eol                     | git config core.eol crlf; echo '* text' > .git/info/attributes               |
        | ident                        | mkdir -p ~/.config/git; echo '*.md ident' > ~/.config/git/attributes         |
        | a filter that keeps the size | echo '*.md filter=up' > .gitattributes; git config filter.up.smudge 'tr a A' |

    Scenario: A large file is streamed into a pack and back
      Given the user writes 9 MB to "large"
      And the files in the source are noted as "large"
      When the user runs `sandkeeper checkpoint -m large`
      And the user deletes "large"
      And the user runs `sandkeeper restore large`
      Then the files in the source are those noted as "large"

    Scenario: A copy shares extents where the file system can
      Given a xfs file system of 320 MB at "$SCRATCH/xfs"
      And the variable SANDKEEPER_HOME is "$SCRATCH/xfs/state"
      And the user runs `cp -a . ../xfs/repo`
      And the source is "../xfs/repo"
      And the user writes 20 MB to "build/large"
      When the user runs `sync -f .; free=$(stat -fc %f .); cmp build/large $(sandkeeper create box --copy)/build/large; sync -f .; test $((free - $(stat -fc %f .))) -lt 500`
      And the user runs `sandkeeper remove box`
      Then there is no rescue

  @op_purge
  Rule: A scan costs nothing for each living sandbox

    Scenario: It starts no more git for five than for one
      When this program runs:
        """
        from sandkeeper import Keeper
        from sandkeeper.testing import Faults

        counts = []
        for more in (1, 4):
            for _ in range(more):
                Keeper().create("repo")
            faults = Faults()
            print(len(Keeper(wrap=faults).scan().kept))
            counts.append(sum(call.port == "git" for call in faults.calls))
        print(counts[1] - counts[0])
        """
      Then it prints "1\n5\n0\n"
