@tdd_issue @tdd_issue_killed_batch_add @contained @op_checkpoint
Feature: A capture that is stopped leaves nothing in the object store
  Reported against T3 Code. Its checkpoints ran `git add` in batch mode, which writes to
  objects/tmp_objdir-bulk-fsync-* and leaves that directory when it gets a signal. One workspace timed out on
  every turn and left 357 of them, 145 GB, in a day. The first fix deleted the directories that had appeared
  during the add, and so could corrupt another process's add.

  Background:
    Given a repository

  Rule: A capture that times out, is interrupted or fails leaves no temporary file and no ref

    @fault_<fault>
    Scenario Outline: It is stopped by <cause>, <times> times, under <implementation>
      Given the implementation is <implementation>, with the symptom "<symptom>"
      And new files, the last of which goes through a filter
      When a capture is stopped in that filter by <cause>, <times> times
      Then nothing is left behind
      And there are 0 refs under "refs/sandkeeper"
      And the user's index, HEAD, branches, config and hooks are untouched
      And the repository is sound

      Examples: The reference
        | implementation | cause           | fault     | times | symptom |
        | the reference  | a timeout       | timeout   | 3     | none    |
        | the reference  | an interruption | interrupt | 3     | none    |
        | the reference  | SIGTERM to git  | signal    | 3     | none    |
        | the reference  | a failure       | failure   | 3     | none    |

      @tdd_expected_fail
      Examples: The reported defect
        | implementation                 | cause           | fault     | times | symptom                              |
        | a tool that adds in batch mode | a timeout       | timeout   | 1     | 1 leftovers: .*tmp_objdir-bulk-fsync |
        | a tool that adds in batch mode | an interruption | interrupt | 1     | 1 leftovers: .*tmp_objdir-bulk-fsync |
        | a tool that adds in batch mode | SIGTERM to git  | signal    | 3     | 3 leftovers: .*tmp_objdir-bulk-fsync |

    @fault_failure
    Scenario: The error has a fixed message, and keeps its cause
      Given new files, the last of which goes through a filter
      When a capture is stopped in that filter by a failure, 1 times
      Then it raises CaptureError, saying "The checkpoint could not be taken."
      And the cause says "out of cheese"

  Rule: Another process's batch directory is not ours to delete

    @only_ours @fault_rival
    Scenario Outline: Another add <timing>, under <implementation>
      Given the implementation is <implementation>, with the symptom "<symptom>"
      And new files, the last of which goes through a filter
      And another process's batch add <timing>
      When a capture is stopped in that filter by an interruption, 1 times
      And cleanup runs
      Then the other process's add finishes, with all its objects
      And nothing is left behind

      Examples: The reference
        | implementation | timing               | symptom |
        | the reference  | is already under way | none    |
        | the reference  | starts midway        | none    |

      @tdd_expected_fail
      Examples: The unsafe first fix
        | implementation | timing        | symptom                     |
        | the first fix  | starts midway | batch directory was deleted |

  @honest
  Rule: What a capture wrote in private is published whole, wherever the object store is

    Scenario: A large file goes into a pack, whose index is published last
      Given the user runs `git config core.bigFileThreshold 1`
      And the user writes "large.bin"
      When the library is asked to `source.checkpoint()`
      Then a pack was moved into the store before its index
      And in the source, `git show $(git rev-list -1 --glob=refs/sandkeeper):large.bin` prints "work in large.bin"
      And the repository is sound

    Scenario: The object store is a link to another file system
      Given a tmpfs file system of 10 MB at "$SCRATCH/elsewhere"
      And the user runs `mv .git/objects ../elsewhere; ln -s $SCRATCH/elsewhere/objects .git/objects`
      And the user writes "new"
      When the user runs `sandkeeper checkpoint`
      Then in the source, `git show $(git rev-list -1 --glob=refs/sandkeeper):new` prints "work in new"
      And the repository is sound
      And nothing is left behind
      And in the source, `cp -a ../elsewhere/objects .git/moved; rm .git/objects; mv .git/moved .git/objects` succeeds

    Scenario: A sparse checkout at a path with a colon keeps its out-of-cone files
      Given the user runs `mkdir docs; echo d > docs/d; git add docs; git commit -qm docs; git clone -q . '../a:b "c"'`
      And the source is "../a:b \x22c\x22"
      And the user runs `git sparse-checkout set docs`
      And the user writes "docs/new"
      When the user runs `sandkeeper checkpoint`
      Then in the source, `git diff --name-status HEAD $(git for-each-ref --format='%(objectname)' refs/sandkeeper)` prints "A\tdocs/new"
      And the source has no "src"

    @only_ours
    Scenario: An inherited object directory is not used
      Given the user runs `mkdir ../theirs; echo new > new`
      And the variable GIT_OBJECT_DIRECTORY is "$SCRATCH/theirs"
      When the user runs `sandkeeper checkpoint`
      Then in the source, `ls -A ../theirs` prints ""
      And in the source, `unset GIT_OBJECT_DIRECTORY; git show $(git rev-list -1 --glob=refs/sandkeeper):new` prints "new"

    Scenario: Inherited alternates stay readable
      Given the user runs `cp -a .git/objects ../borrowed`
      And the variable GIT_ALTERNATE_OBJECT_DIRECTORIES is "$SCRATCH/borrowed"
      And the user runs `rm -r .git/objects/*`
      And the user writes 2 MB to "new"
      When the user runs `sandkeeper checkpoint -m one`
      And the user deletes "README.md"
      And the user runs `sandkeeper restore one`
      Then "README.md" in the source holds "read me\n"
      And the repository is sound
      And in the source, `cp -a ../borrowed/. .git/objects` succeeds

    Scenario: Somebody stores the same object, read-only, just before we publish it
      Given the user writes "new"
      And just before call 1 to "stage.publish", somebody runs `git hash-object -w new`
      When the library is asked to `source.checkpoint()`
      Then it raises nothing
      And that has happened
      And the repository is sound

    Scenario: A repository that is shared with a group stays writable by it
      Given the user runs `git config core.sharedRepository group; chmod -R g+rwX .git; seq 40 | xargs -I{} sh -c 'echo {} > {}'`
      When the user runs `sandkeeper checkpoint`
      Then in the source, `find .git/objects .git/refs -type d ! -perm -g+w` prints ""

    @only_ours
    Scenario: Staged and unstaged edits stay as they were
      Given the user runs `echo staged > README.md; git add README.md; echo unstaged > README.md`
      When the user runs `sandkeeper checkpoint`
      Then the user's index, HEAD, branches, config and hooks are untouched
      And in the source, `git show :README.md $(git for-each-ref --format='%(objectname)' refs/sandkeeper):README.md` prints "staged\nunstaged"
      And the repository is sound
