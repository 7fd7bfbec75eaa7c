@op_remove
Feature: Removing a sandbox
  Removal saves the work first, as a rescue that belongs to the source. Where it cannot, the sandbox stays.

  Background:
    Given a repository

  @nothing_lost
  Rule: The work is saved first, and comes back with create --from

    Scenario Outline: Edits in a <kind> sandbox
      Given a kept <kind> sandbox
      And the agent runs `echo edit > README.md; echo new > new; rm src/lib.py`
      And the files in the sandbox are noted as "work"
      And the agent writes "build/out"
      When the user runs `sandkeeper remove box --json`
      Then the answer has removed.dropped = `[["build"]]`
      And nothing is left behind
      When the user runs `sandkeeper create --from $RESCUE`
      Then the files in the sandbox are those noted as "work"

      Examples:
        | kind     |
        | worktree |
        | copy     |

    Scenario Outline: <work> is in the rescue, even after git's gc
      Given a kept worktree sandbox
      And the agent runs `echo precious > f; git add f; <then>`
      When the user runs `sandkeeper remove box`
      And the user runs `git reflog expire --expire=now --all; git gc -q --prune=now`
      Then in the source, `git rev-list --objects $RESCUE | grep $(echo precious | git hash-object --stdin)` succeeds
      And nothing is left behind

      Examples:
        | work                                 | then                                                                                   |
        | A commit on the detached HEAD        | git commit -qm one; git rm -q f; git commit -qm two                                    |
        | A commit that only the reflog has    | git commit -qm one; git reset -q --hard HEAD~                                          |
        | A commit behind an unborn branch     | git commit -qm one; git rm -q f; git checkout -q --orphan fresh                        |
        | A commit under refs/worktree         | git update-ref refs/worktree/k $(git commit-tree -m k $(git write-tree)); git rm -qf f |
        | The autostash of a rebase            | git -c sequence.editor='echo break >' rebase -q -i --autostash HEAD                    |
        | Content that is only staged          | rm f                                                                                   |
        | A commit in a directory that is gone | git commit -qm one; rm -r $BOX                                                         |

    Scenario Outline: A file that it started with is work, though <case>
      Given the user runs `<setup>`
      And the user runs `sandkeeper create box --dirty`
      And the agent runs `<doing>`
      And the agent writes "<path>"
      When the agent runs `sandkeeper diff --json`
      Then its output has "\x22<path>\x22, \x22status\x22: \x22modified"
      When the user runs `sandkeeper apply box; sandkeeper remove box`
      Then the source has the work in "<path>"
      And the rescue holds "<path>"

      Examples:
        | case                             | path  | setup                            | doing                    |
        | only the source's index has it   | a.log | echo a > a.log; git add -f a.log | true                     |
        | the agent has begun to ignore it | notes | echo a > notes                   | echo notes >> .gitignore |

    Scenario: What was staged is staged again in the new sandbox
      Given a kept worktree sandbox
      And the agent runs `echo staged > README.md; git add README.md; echo later > README.md`
      When the user runs `sandkeeper remove box`
      And the user runs `sandkeeper create --from $RESCUE`
      Then in the sandbox, `git show :README.md; cat README.md` prints "staged\nlater"

    Scenario Outline: What a sandbox was made with is not work: <what>
      Given the user runs `git config sandkeeper.maxFileSize 1k; <setup>`
      And the user runs `sandkeeper create box <options>`
      And the agent runs `<harmless>`
      When the user runs `sandkeeper remove box --json`
      Then the answer has removed.rescue = `[null]`
      And there are 0 refs under "refs/sandkeeper"
      And nothing is left behind

      Examples:
        | what                | setup                                                        | options | harmless                   |
        | a checkout          | true                                                         |         | touch README.md; mkfifo p  |
        | uncommitted files   | echo u > u                                                   | --dirty | git add u                  |
        | staged files        | echo s > s; git add s; echo t > s                            | --copy  | git status                 |
        | a large file        | seq 1000 > big                                               | --copy  | cat big                    |
        | a nested repository | git init -q n; cd n; echo n > n; git add n; git commit -qm n | --copy  | git -C n status            |
        | a clone             | true                                                         |         | git clone -q $SOURCE clone |

  @nothing_lost
  Rule: Work that cannot be saved keeps the sandbox, until the user gives it up

    Scenario Outline: <work>
      Given the user runs `git config sandkeeper.maxFileSize 1k; git clone -q . ../lib`
      And the user runs `git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib`
      And a kept worktree sandbox
      And the agent runs `git -c protocol.file.allow=always submodule -q update --init; <doing>`
      And the files in the sandbox are noted as "work"
      When the user tries `sandkeeper remove box`
      Then it exits with 3, saying "<words>"
      And the files in the sandbox are those noted as "work"
      When the user runs `sandkeeper remove box --discard`
      Then nothing is left behind

      Examples:
        | work                                        | doing                                                                                           | words          |
        | A file over the size limit                  | seq 1000 > big                                                                                  | saved: 'big'   |
        | A nested repository with no commit          | git init -q n; echo x > n/x                                                                     | saved: 'n'     |
        | A nested repository with its own commit     | git clone -q $SOURCE n; git -C n commit -q --allow-empty -m x                                   | saved: 'n'     |
        | A stash in a nested repository              | git clone -q $SOURCE n; echo x > n/README.md; git -C n stash -q                                 | saved: 'n'     |
        | A hidden edit in a nested repository        | git clone -q $SOURCE n; cd n; git update-index --assume-unchanged README.md; echo x > README.md | saved: 'n'     |
        | A broken nested repository                  | mkdir -p n/.git; echo x > n/.git/HEAD                                                           | saved: 'n'     |
        | A repository made in a tracked directory    | git init -q src                                                                                 | 'src/.git'     |
        | A repository made in place of the sandbox's | rm .git; git init -q                                                                            | '.git'         |
        | An edit in a submodule                      | echo x > lib/README.md                                                                          | saved: 'lib'   |
        | A commit in a submodule                     | git -C lib commit -q --allow-empty -m x; git add lib                                            | saved: 'lib'   |
        | A commit in a submodule that was emptied    | git -C lib commit -q --allow-empty -m x; git submodule -q deinit -f lib                         | submodules has |

    Scenario: A submodule that was only checked out is no work
      Given the user runs `git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib`
      And a kept worktree sandbox
      And the agent runs `git -c protocol.file.allow=always submodule -q update --init`
      And the agent writes "notes.md"
      When the user runs `sandkeeper apply box`
      And the user runs `sandkeeper remove box`
      Then the rescue holds "notes.md"
      And the source has the work in "notes.md"

    Scenario: A file that cannot be read
      Given sandkeeper has no special privileges
      And a kept worktree sandbox
      And the agent runs `echo secret > locked; chmod 0 locked`
      When the user tries `sandkeeper remove box`
      Then it exits with 3, saying "saved: 'locked'"
      And the sandbox is still there

    @fault_failure
    Scenario: The rescue cannot be written
      Given a kept worktree sandbox
      And the agent writes "notes.md"
      And call 1 to "stage.publish" finds the disk full
      When the library is asked to `box.remove()`
      Then the outcome is that it stays, because "No space left"
      And the sandbox has the work in "notes.md"
      And nothing is left behind but the sandbox

    @fault_kill
    Scenario Outline: A removal dies after the rescue, and the agent then writes <what>
      Given a kept worktree sandbox
      And the agent writes "before"
      And call 2 to "disk.is_claimed" dies
      When the library is asked to `box.remove()`
      Then there are 1 refs under "refs/sandkeeper/main"
      When the agent writes "<later>"
      And 10 seconds pass
      And cleanup runs
      Then the rescue holds "before"
      And the rescue holds "<later>"
      And there are <rescues> refs under "refs/sandkeeper"
      And nothing is left behind

      Examples:
        | what        | later  | rescues |
        | more        | after  | 2       |
        | nothing new | before | 1       |

  @only_ours
  Rule: Only the sandbox is deleted

    Scenario: A link to an outside folder goes, and the folder stays
      Given a kept worktree sandbox
      And the user writes "../outside/precious"
      And the agent runs `ln -s $SCRATCH/outside link; mkdir build; ln -s $SCRATCH/outside build/link`
      When the user runs `sandkeeper remove box`
      Then the source has the work in "../outside/precious"
      And nothing is left behind

    Scenario: Directories that are read-only, closed or very deep are no obstacle
      Given sandkeeper has no special privileges
      And a kept worktree sandbox
      And the agent runs `mkdir -p build/ro build/shut; touch build/ro/f build/shut/f; chmod 555 build/ro; chmod 0 build/shut; mkdir -p build/$(printf 'dir/%.0s' $(seq 1200))`
      When the user runs `sandkeeper remove box`
      Then nothing is left behind

    Scenario: A file system mounted inside is never crossed
      Given a kept worktree sandbox
      And a tmpfs file system of 1 MB at "$BOX/build/my data"
      And the agent writes "build/my data/precious"
      When the user tries `sandkeeper remove box --discard`
      Then it exits with 3, saying "is mounted at"
      And the sandbox has the work in "build/my data/precious"

    Scenario Outline: A branch that we made <fate>
      Given the user runs `<setup>`
      And the user runs `sandkeeper create box --branch team/topic`
      And the agent runs `<doing>`
      When the user runs `sandkeeper remove box`
      Then there are <count> refs under "refs/heads/team"
      And nothing is left behind
      And the repository is sound

      Examples:
        | fate                                 | setup                                  | doing                                                                    | count |
        | goes if it has not moved             | true                                   | true                                                                     | 0     |
        | goes after git's gc packed it        | true                                   | git gc -q                                                                | 0     |
        | goes in a shared repository          | git config core.sharedRepository group | true                                                                     | 0     |
        | stays if it has moved                | true                                   | git commit -q --allow-empty -m x                                         | 1     |
        | stays if the user has checked it out | true                                   | git switch -q --detach; git -C $SOURCE switch -q team/topic              | 1     |
        | stays if the user has made it anew   | true                                   | git switch -q --detach; git branch -qD team/topic; git branch team/topic | 1     |

    Scenario: --discard never overrides a living owner
      Given an agent holds a sandbox
      When the user tries `sandkeeper remove $BOX --discard --json`
      Then it exits with 3, saying "owner is alive"
      And the answer has removed = `[]`
      And the sandbox is still there
      When it is let go
      And sandkeeper ends
      Then nothing is left behind

    Scenario: A sandbox that lost its .git file lies under another repository
      Given the user runs `git init -q ..`
      And a kept worktree sandbox
      And the agent writes "notes.md"
      And the agent deletes ".git"
      When the agent tries `sandkeeper checkpoint`
      Then it exits with 1, saying "has lost its .git file"
      When the user runs `sandkeeper remove box`
      Then the rescue holds "notes.md"
      And in the source, `find ../.git -type f ! -name HEAD ! -name config ! -name heads ! -path '*/reftable/*'` prints ""

    Scenario: A sandbox that git has moved is left where it is
      Given a kept worktree sandbox
      And the user runs `git worktree move -f -f $BOX ../moved`
      When the user tries `sandkeeper remove box --discard`
      Then it exits with 3, saying "It was moved to"
      And in the source, `git -C ../moved status --short` prints ""

    Scenario Outline: The agent has <done> beside the sandbox
      Given a kept worktree sandbox
      And the agent runs `<doing>; printf "work in precious" > ../beside/precious`
      When the user tries `sandkeeper remove box`
      Then it exits with 3, saying "'beside'"
      When 8 days pass
      And cleanup runs
      Then in the source, `cat $(dirname $BOX)/beside/precious` prints "work in precious"
      When the user runs `sandkeeper remove box --discard`
      Then in the source, `ls ../state/sandboxes; rm -rf .git/worktrees` prints ""

      Examples:
        | done                   | doing                                  |
        | made a worktree        | git worktree add -q --detach ../beside |
        | moved it to a new name | mv $BOX $(dirname $BOX)/beside         |
