@op_purge
Feature: Reclaiming what dead agents leave
  `scan` finds what is ours and has no living owner, or whose time is up. `purge` saves its work and deletes it.

  Background:
    Given a repository

  @recoverable @nothing_lost
  Rule: Cleanup saves an abandoned sandbox's work before reclaiming it

    @fault_kill @op_run
    Scenario: An agent is killed after editing a file
      Given an agent holds a sandbox
      And the agent writes "notes.md"
      When the agent is killed
      And the whole disk is noted
      And the user runs `sandkeeper scan`
      Then its output has "Its owner has died"
      When the user runs `sandkeeper purge --dry-run`
      Then its output has "Would be purged"
      And nothing on the disk has changed
      When the user runs `sandkeeper purge`
      Then its output has "Its work is saved: sandkeeper -C $SOURCE create --from"
      And nothing is left behind
      When the user runs `sandkeeper create --from $RESCUE`
      Then the sandbox has the work in "notes.md"

    Scenario: An expired sandbox has an edit, an untracked file and a commit
      Given a kept worktree sandbox
      And the agent runs `git commit -q --allow-empty -m detached`
      And the agent writes "README.md"
      And the agent writes "new"
      When 8 days pass
      And cleanup runs
      Then the rescue holds "README.md"
      And the rescue holds "new"
      And in the source, `git log --format=%s $RESCUE | grep -c detached` prints "1"
      And nothing is left behind

    Scenario: A kept sandbox's directory was deleted by hand
      Given a kept worktree sandbox
      And the user runs `rm -r $(dirname $BOX)`
      When cleanup runs
      Then it reports "/box" as purged, because "has been deleted"
      And nothing is left behind

    @fault_failure
    Scenario: Purge goes on past a failure, and reports it
      When 3 sandboxes are made and abandoned
      Given call 2 to "disk.release" fails once
      When cleanup runs
      Then it reports 2 as purged
      And it reports "" as failed, because "Input/output error"
      When cleanup runs
      Then nothing is left behind

    Scenario: One repository's bad setting fails the purge, but not the others' cleanup
      Given the user runs `git clone -q . ../other; sandkeeper -C ../other checkpoint; git -C ../other config sandkeeper.ttl never`
      And the user runs `sandkeeper create --ttl 1ms`
      When the user tries `sandkeeper purge --json`
      Then it exits with 1
      And the answer has failed.path = `["$SCRATCH/other/.git"]`
      And nothing is left behind

  @only_ours
  Rule: What is alive, or may be, is kept with the reason

    Scenario Outline: A clean sandbox whose owner <state>
      Given an agent holds a sandbox
      When sandkeeper gets <signal>
      And 30 days pass
      And cleanup runs
      Then it reports "$BOX" as kept, because "owner is alive"
      And the sandbox is still there
      When the agent is killed

      Examples:
        | state      | signal  |
        | is alive   | SIGCONT |
        | is stopped | SIGSTOP |

    @fault_kill
    Scenario: The owner is dead, but its command has gone elsewhere and runs on
      When the user starts `sandkeeper run -- sh -c "cd /; $WAIT"`, and it comes to wait
      And only sandkeeper is killed
      And cleanup runs
      Then it reports "$BOX" as kept, because "command is running"
      When the agent is killed
      And cleanup runs
      Then nothing is left behind

    @fault_kill @op_create
    Scenario: The owner is dead, but its git is still writing
      Given the user runs `echo '*.py filter=slow' > .git/info/attributes; git config filter.slow.smudge 'eval "$WAIT"'`
      When the user starts `sandkeeper create`, and it comes to wait
      And only sandkeeper is killed
      And cleanup runs
      Then it reports 0 as purged
      When the agent is killed
      And cleanup runs
      Then there is no rescue
      And nothing is left behind

    Scenario: A shell is sitting in an expired sandbox
      Given a kept worktree sandbox
      And a shell is sitting in the sandbox
      When 8 days pass
      And cleanup runs
      Then it reports "$BOX" as kept, because "is working in it"
      And the sandbox is still there

    Scenario: Use starts the idle time again
      Given a kept worktree sandbox
      When 6 days pass
      And the library is asked to `box.checkpoint()`
      And 6 days pass
      And cleanup runs
      Then it reports "$BOX" as kept, because "idle for 6d of its 7d"

    Scenario: So does a changed file, whatever date it is given
      Given a kept worktree sandbox
      And the user runs `touch -d '30 days ago' $SANDKEEPER_HOME/records/*`
      And the agent runs `echo x > src/lib.py; find . .. $SOURCE/.git/worktrees -exec touch -d 2001-01-01 {} +`
      When cleanup runs
      Then nothing is left behind but the sandbox

    Scenario: It is used between being judged and being reclaimed
      Given the user runs `sandkeeper create box --ttl 1h`
      And 2 hours pass
      And just before call 1 to "leases.take", somebody runs `touch -d '2 hours' $SANDKEEPER_HOME/records/*`
      When cleanup runs
      Then that has happened
      And nothing is left behind but the sandbox

  @only_ours @leaves_litter
  Rule: Nothing is deleted on the word of a record that does not match the disk

    Scenario Outline: The record <flaw>
      Given a kept worktree sandbox
      And the user writes "../victim/box/precious"
      And the user runs `record=$(ls $SANDKEEPER_HOME/records/*); touch ../victim/.sandkeeper-$(basename $record .json); <damage> $record`
      When 8 days pass
      And the whole disk is noted
      And cleanup runs
      Then it reports ".json" as kept, because "<reason>"
      And nothing on the disk has changed
      When the agent tries `sandkeeper checkpoint`
      Then it exits with 1, saying "readable record"

      Examples:
        | flaw                           | damage                                         | reason         |
        | is empty                       | truncate -s 0                                  | cannot be read |
        | is truncated                   | truncate -s 50                                 | cannot be read |
        | is not an object               | echo [] >                                      | cannot be read |
        | has a newer format             | sed -i 's/"format": 1/"format": 2/'            | newer          |
        | points outside our directories | sed -i "s,$BOX,$SCRATCH/victim/box,"           | points outside |
        | climbs out of our directories  | sed -i "s,$BOX,$(dirname $BOX)/..,"            | points outside |
        | has a branch that climbs       | sed -i 's,"branch": null,"branch": "../../x",' | points outside |
        | calls a repository our own     | sed -i 's,"plain": false,"plain": true,'       | points outside |

    Scenario Outline: <what> now holds somebody else's directory
      Given a kept <kind> sandbox
      And the user runs `<swap>; printf "work in precious" > $BOX/precious`
      When 8 days pass
      And cleanup runs
      Then it reports "$BOX" as kept, because "somebody else's"
      And the sandbox has the work in "precious"

      Examples:
        | what                        | kind     | swap                                                                |
        | The sandbox's path          | worktree | rm -r $BOX; mkdir $BOX                                              |
        | Its parent                  | copy     | rm -r $(dirname $BOX); mkdir -p $BOX                                |
        | A link at its path          | worktree | rm -r $BOX; mkdir ../theirs; ln -s $SCRATCH/theirs $BOX             |
        | A link at its parent's path | worktree | mv $(dirname $BOX) ../theirs; ln -s $SCRATCH/theirs $(dirname $BOX) |

    @nothing_lost
    Scenario Outline: The source repository was <fate>
      Given a kept worktree sandbox
      And the agent writes "notes.md"
      And the user runs `<doing>`
      When 8 days pass
      And cleanup runs
      Then it reports "$BOX" as kept, because "<reason>"
      And the sandbox has the work in "notes.md"
      When the user runs `sandkeeper remove $BOX --discard`
      And cleanup runs
      Then in the source, `find ../state/sandboxes ../state/records -mindepth 1` prints ""

      Examples:
        | fate      | doing                    | reason           |
        | moved     | mv .git ../elsewhere     | moved or deleted |
        | deleted   | rm -rf .git              | moved or deleted |
        | made anew | rm -rf .git; git init -q | moved or deleted |
        | damaged   | rm .git/worktrees/*/HEAD | damaged          |

    Scenario: Another user owns the state directory
      Given this machine can run `test $(id -u) = 0`
      And the user runs `sandkeeper create --ttl 1ms`
      And the user runs `chown 12345 $SANDKEEPER_HOME`
      And the whole disk is noted
      When the user tries `sandkeeper purge`
      Then it exits with 1, saying "not a directory that you own"
      And nothing on the disk has changed

  @only_ours @leaves_litter
  Rule: Other tools' litter is sized and reported with a remedy, and never deleted

    Scenario: In the current repository, which we have never touched
      Given the user writes 2 MB to ".git/objects/tmp_objdir-bulk-fsync-x/ab/cd"
      And the user runs `touch .git/objects/pack/tmp_pack_x .git/packed-refs.lock; mkdir -p ../state/sandboxes/stranger`
      When 60 seconds pass
      And cleanup runs
      And a scan runs
      Then it reports 4 as foreign
      And it reports "packed-refs.lock" as foreign, because "killed git"
      When the user runs `sandkeeper scan`
      Then its output has "2.0 MiB"
      And its output has "rm -r -- $SOURCE/.git/objects/tmp_objdir-bulk-fsync-x"
      And its output has "Total: 2.0 MiB"
