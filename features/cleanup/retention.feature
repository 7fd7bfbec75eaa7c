@op_purge
Feature: Checkpoints do not fill the disk
  A harness checkpoints on every turn for months. Limits are checked before any file is read, unchanged files
  cost nothing, and `purge` lets old checkpoints go.

  @honest @op_checkpoint
  Rule: A checkpoint stores only what is new, within limits

    Background:
      Given a repository

    Scenario: A large untracked file is skipped and named before it is read, on every turn
      Given sandkeeper has no special privileges
      And the user runs `truncate -s 500G huge.bin; chmod 0 huge.bin`
      When the user runs `sandkeeper checkpoint`
      And the user runs `sandkeeper checkpoint --json`
      Then the answer names "huge.bin" as skipped, because "maxFileSize"
      And in the source, `rm -f huge.bin; test $(du -sk .git | cut -f1) -lt 1000` succeeds

    Scenario: A large tracked file is captured
      Given the user runs `git config sandkeeper.maxFileSize 1k`
      And the user writes 3 MB to "README.md"
      And the files in the source are noted as "large"
      When the user runs `sandkeeper checkpoint -m large`
      And the user deletes "README.md"
      And the user runs `sandkeeper restore large`
      Then the files in the source are those noted as "large"

    @contained
    Scenario: Too many new bytes are refused, naming the largest directories
      Given the user runs `git config sandkeeper.maxCaptureSize 1.5GB; mkdir data; for n in $(seq 20); do truncate -s 90M data/$n; done`
      When the user tries `sandkeeper checkpoint`
      Then it exits with 3, saying "Most is in 'data/' (1.8 GiB)"
      And there are 0 refs under "refs/sandkeeper"
      And nothing is left behind

    Scenario: What git already has is not new
      Given the user writes 20 kB to "committed"
      And the user runs `git add .; git commit -qm more; git config sandkeeper.maxCaptureSize 10k`
      When the user runs `sandkeeper checkpoint`
      Then there are 1 refs under "refs/sandkeeper"

    Scenario Outline: A checkpoint of unchanged files stores no blob or tree, <when>
      Given the user runs `for n in $(seq 150); do mkdir d$n; echo $n > d$n/f; done; git add d1*; git commit -qm some`
      And the user runs `sandkeeper checkpoint`
      And the user runs `<between>; git count-objects -v | awk '/^count|^in-pack/ {n += $2} END {print n + 2}' > ../expected`
      When the user runs `sandkeeper checkpoint`
      Then in the source, `git count-objects -v | awk '/^count|^in-pack/ {n += $2} END {print n}' | diff - ../expected` succeeds

      Examples: The two new objects are commits
        | when                        | between              |
        | straight afterwards         | true                 |
        | when all have been touched  | touch d*/f           |
        | when the stat cache is lost | rm ../state/caches/* |

  @nothing_lost
  Rule: Purge keeps the newest checkpoints, and rescues for their time

    Scenario: Many turns leave a bounded number of refs and objects
      Given a repository
      And the user runs `git config sandkeeper.keepCheckpoints 3`
      When this program runs:
        """
        from sandkeeper import Keeper

        workspace = Keeper().workspace("repo")
        for turn in range(40):
            (workspace.path / "counter").write_text(f"turn {turn}")
            workspace.checkpoint(f"turn {turn}")
        """
      And the user runs `git pack-refs --all`
      And cleanup runs
      And the user runs `git gc -q --prune=now`
      Then there are 3 refs under "refs/sandkeeper"
      And in the source, `test $(git rev-list --objects --all | wc -l) -lt 25; find ../state -type f | wc -l` prints "2"
      When the user runs `sandkeeper restore "turn 37"`
      And the user runs `sandkeeper revert "turn 37"`
      Then "counter" in the source holds "turn 36"

    Scenario: A sandbox's checkpoints last as long as its rescue
      Given a repository
      And a kept worktree sandbox
      And the agent writes "notes.md"
      And the agent runs `sandkeeper checkpoint`
      When 30 days pass
      And cleanup runs
      And 89 days pass
      And cleanup runs
      Then there are 2 refs under "refs/sandkeeper"
      When 2 days pass
      And cleanup runs
      Then there are 0 refs under "refs/sandkeeper"
      And nothing is left behind

    Scenario: A living workspace's checkpoints do not expire with age, but its stat cache does
      Given a repository
      And the user runs `git worktree add -q --detach ../linked; sandkeeper -C ../linked checkpoint; sandkeeper checkpoint`
      When 200 days pass
      And cleanup runs
      Then there are 2 refs under "refs/sandkeeper"
      And in the source, `ls ../state/caches` prints ""
      When the user runs `git worktree remove ../linked`
      And cleanup runs
      Then there are 1 refs under "refs/sandkeeper"

    Scenario: A plain directory's expired checkpoints free their space at once
      Given a plain directory
      And the user runs `git config --global sandkeeper.keepCheckpoints 1`
      And the user writes 2 MB to "big"
      And the user runs `sandkeeper checkpoint; rm big; sandkeeper checkpoint; sandkeeper checkpoint -m last`
      When cleanup runs
      Then in the source, `test $(du -sk ../state | cut -f1) -lt 500` succeeds
      When the user deletes "src"
      And the user runs `sandkeeper restore last`
      Then "src/lib.py" in the source holds "lib\n"
      When the user runs `mv $SOURCE ../gone`
      And 91 days pass
      And cleanup runs
      And the user writes "new"
      Then in the source, `find ../state -type f` prints ""

    Scenario: A repository that has gone is forgotten
      Given a repository
      And the user runs `sandkeeper checkpoint`
      And the user deletes ".git"
      When cleanup runs
      Then in the source, `find ../state -type f` prints ""

  @recoverable
  Rule: A ref of ours that a power cut left empty is found and removed

    Scenario: It breaks fetch until then
      Given this machine can run `test "$GIT_DEFAULT_REF_FORMAT" != reftable`
      And a repository
      And the user runs `git clone -q . ../remote; git -C ../remote commit -q --allow-empty -m new; sandkeeper checkpoint`
      And the user runs `truncate -s 0 .git/refs/sandkeeper/main/*; ! git fetch -q ../remote`
      When a scan runs
      Then it reports "" as leftovers, because "damaged"
      When cleanup runs
      Then in the source, `git fetch -q ../remote` succeeds
      And nothing is left behind
