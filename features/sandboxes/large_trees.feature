@honest
Feature: The quick ways give the same results
  Large trees are looked at and deleted by several threads, a fresh checkout is not read again, many objects go
  into one pack, and git is not started for what can be read from a file.

  Background:
    Given a repository

  @op_create @op_remove @op_restore
  Rule: Size changes nothing but the time

    Scenario Outline: A <kind> sandbox of many directories
      Given the user runs `for a in $(seq 8); do mkdir -p $(seq -f $a/%g 8); for b in $(seq 8); do for c in 1 2 3 4; do echo $a$b$c > $a/$b/$c; done; done; done; git add .; git commit -qm many`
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

    Scenario: Objects that git has only been shown are still stored, where it is git that stores them
      Given the user runs `git config core.sharedRepository group`
      And the user runs `sandkeeper checkpoint -m before`
      And the user writes "README.md"
      When the user runs `sandkeeper restore before`
      Then the repository is sound
      And in the source, `git show $UNDO:README.md` prints "work in README.md"

    Scenario: A copy keeps every file's mode, whatever the umask
      Given the user runs `for m in 600 640 666 755 777; do touch $m-a $m-b; chmod $m $m-?; done`
      When the user runs `umask 027; sandkeeper create box --copy`
      Then in the sandbox, `stat -c '%a-a %a-b' ???-b | xargs stat -c %a | xargs` prints "600 600 640 640 666 666 755 755 777 777"

    Scenario: A copy shares extents where the file system can
      Given a xfs file system of 320 MB at "$SCRATCH/xfs"
      And the variable SANDKEEPER_HOME is "$SCRATCH/xfs/state"
      And the user runs `cp -a . ../xfs/repo`
      And the source is "../xfs/repo"
      And the user writes 20 MB to "build/large"
      When the user runs `sync -f .; free=$(stat -fc %f .); cmp build/large $(sandkeeper create box --copy)/build/large; sync -f .; test $((free - $(stat -fc %f .))) -lt 500`
      And the user runs `sandkeeper remove box`
      Then there is no rescue

  @op_checkpoint @op_create
  Rule: The C extension changes nothing but the time

    Scenario Outline: Each of many directories is changed quietly in its own way, <which> the extension
      Given sandkeeper is installed <which> its C extension
      And the user runs `mkdir -p $(seq -f %g/in 40); for d in $(seq 40); do echo a > $d/a; echo z > $d/z; echo i > $d/in/i; done; git add .; git commit -qm many`
      And the user runs `sandkeeper checkpoint`
      And the user runs `sandkeeper checkpoint`
      And the user runs `touch -r 1/z ../t; echo Z > 1/z; touch -r ../t 1/z; chmod +x 2/a; rm 3/z; touch 4/empty; mv 5/in 5/out; ln -s out 5/in; mv 6 t; mv 7 6; mv t 7; echo I > 8/in/i`
      And the user writes 2 MB to "9/large"
      And the files in the source are noted as "changed"
      When the user runs `sandkeeper checkpoint -m changed`
      And the user runs `sandkeeper create copy --copy`
      Then the files in the sandbox are those noted as "changed"
      And in the sandbox, `stat -c '%a %y' 2 2/a 9/large > $SCRATCH/t; cd $SOURCE; stat -c '%a %y' 2 2/a 9/large | cmp - $SCRATCH/t` succeeds
      When the user runs `sandkeeper remove copy`
      Then there is no rescue
      When the user runs `sandkeeper create --from changed`
      Then the files in the sandbox are those noted as "changed"

      Examples:
        | which   |
        | with    |
        | without |

  @op_checkpoint @op_revert
  Rule: Checkpoints are found wherever git has put them

    Scenario Outline: The earlier ones are <where>
      Given the user runs `sandkeeper checkpoint -m one`
      And the user writes "second"
      And the user runs `sandkeeper checkpoint -m two`
      And the user runs `<doing>`
      And the user writes "third"
      And the user runs `sandkeeper checkpoint -m three`
      When the user runs `sandkeeper log --json`
      Then the answer has checkpoints.label = `["three", "two", "one"]`
      When the user runs `sandkeeper revert three`
      Then the source has no "third"
      And the source has the work in "second"

      Examples:
        | where                 | doing                                                                                                             |
        | in packed refs        | git tag -am t t; git pack-refs --all                                                                              |
        | both packed and loose | git pack-refs --all --no-prune                                                                                    |
        | in a pack             | git repack -qad                                                                                                   |
        | among very many refs  | git pack-refs --all; f=.git/packed-refs; test ! -e $f \|\| seq -f "$(git rev-parse HEAD) refs/z/%05g" 20000 >> $f |

  @op_remove @nothing_lost
  Rule: An index is taken to be untouched only if it is

    Scenario: It has no checksum, as under index.skipHash
      Given the user writes "i=$(git rev-parse --git-path index); truncate -cs -20 $i; truncate -cs +20 $i" to "../blank"
      And the user runs `git config sandkeeper.setup 'sh $SCRATCH/blank'`
      And a kept worktree sandbox
      And the agent writes "a.log"
      And the agent runs `echo staged > f; git add -f f a.log; rm f; sh $SCRATCH/blank`
      When the user runs `sandkeeper remove box`
      Then the rescue holds "a.log"
      And in the source, `git rev-list --objects $RESCUE | grep $(echo staged | git hash-object --stdin)` succeeds

    Scenario: Only HEAD has moved, and so the index holds what no file does
      Given the user runs `echo staged > f; git add f; git commit -qm f; rm f`
      And a kept copy sandbox
      And the agent runs `git reset -q --soft HEAD~`
      When the user runs `sandkeeper remove box`
      And the user runs `sandkeeper create --from $RESCUE`
      Then in the sandbox, `git show :f` prints "staged"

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
