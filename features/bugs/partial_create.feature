@tdd_issue @tdd_issue_7737 @all_or_nothing @op_create
Feature: A create that fails leaves nothing
  Reported against cleveragents-core. When git failed or timed out, that tool raised its error but left the
  branch, the entry under .git/worktrees and the directory. A copy that ran out of space left its parent
  directory. The proposed cure, `git worktree prune` and `git branch -D`, would destroy other people's things.

  Background:
    Given a repository

  Rule: All partial state is gone before the error is raised

    @fault_failure
    Scenario Outline: The checkout <trouble>, under <implementation>
      Given the implementation is <implementation>, with the symptom "<symptom>"
      And the user runs `echo 'src/lib.py filter=odd' > .git/info/attributes; git config filter.odd.required true`
      And the user runs `git config filter.odd.smudge '<filter>'; git config sandkeeper.timeout <timeout>`
      When a worktree sandbox with the branch "topic" is asked for
      Then it raises SandboxCreationError, saying "The sandbox could not be made."
      And the cause says "<cause>"
      And the sandbox's status is ERRORED
      And nothing is left behind
      And the user's index, HEAD, branches, config and hooks are untouched

      Examples: The reference
        | implementation | trouble   | filter    | timeout | cause         | symptom |
        | the reference  | fails     | false     | 10m     | smudge filter | none    |
        | the reference  | times out | sleep 600 | 2s      | timed out     | none    |

      @tdd_expected_fail
      Examples: The reported defect
        | implementation                 | trouble   | filter    | timeout | cause         | symptom                          |
        | a tool that does not roll back | fails     | false     | 10m     | smudge filter | .git/worktrees/.*state/sandboxes |
        | a tool that does not roll back | times out | sleep 600 | 2s      | timed out     | .git/worktrees/.*state/sandboxes |

    @fault_disk_full
    Scenario Outline: The disk fills during a copy, under <implementation>
      Given the implementation is <implementation>, with the symptom "<symptom>"
      And call 1 to "disk.copy" finds the disk full
      When a copy sandbox with the branch "topic" is asked for
      Then it raises SandboxCreationError, saying "free space"
      And the cause says "No space left"
      And the sandbox's status is ERRORED
      And nothing is left behind
      And the user's index, HEAD, branches, config and hooks are untouched

      Examples: The reference
        | implementation | symptom |
        | the reference  | none    |

      @tdd_expected_fail
      Examples: The reported defect
        | implementation                 | symptom         |
        | a tool that does not roll back | state/sandboxes |

    @fault_failure
    Scenario Outline: A <kind> sandbox fails at <step>, and a later cleanup is harmless
      Given call <n> to "<call>" <fault>
      When a <kind> sandbox with the branch "nested/topic" is asked for
      Then that has happened
      And the sandbox's status is ERRORED
      And nothing is left behind
      And the user's index, HEAD, branches, config and hooks are untouched
      And the source has no ".git/refs/heads/nested"
      And there are 0 refs under "refs/sandkeeper"
      When the whole disk is noted
      And cleanup runs
      Then nothing on the disk has changed

      Examples:
        | kind     | step                  | n | call                  | fault          |
        | worktree | its claim             | 1 | disk.claim            | fails once     |
        | worktree | its registration      | 1 | worktrees.register    | fails once     |
        | worktree | its checkout          | 1 | git.read-tree         | is interrupted |
        | worktree | the ref of its start  | 1 | history.add           | times out      |
        | worktree | its very last step    | 1 | records.touch         | fails once     |
        | copy     | the copy of its index | 1 | worktrees.copy_index  | fails once     |
        | copy     | the start's capture   | 1 | stage.snapshot_of_new | is interrupted |
        | copy     | its last record       | 1 | disk.identity         | fails once     |

  Rule: Rolling back touches nothing that was there before

    @only_ours
    Scenario Outline: A branch that is in the way stays: <branch>
      Given the user runs `git branch <branch>; <then>`
      When the user tries `sandkeeper create --branch <asked>`
      Then it exits with 3, saying "already exists"
      And nothing is left behind
      And the user's index, HEAD, branches, config and hooks are untouched

      Examples:
        | branch | asked  | then                |
        | topic  | topic  | true                |
        | packed | packed | git pack-refs --all |
        | a/b    | a      | true                |
        | a      | a/b    | git pack-refs --all |

    @only_ours @fault_rival
    Scenario: Somebody makes the branch, at the same commit, while the sandbox is being made
      Given just before call 1 to "worktrees.register", somebody runs `git branch topic`
      When a worktree sandbox with the branch "topic" is asked for
      Then that has happened
      And the sandbox's status is ERRORED
      And nothing is left behind
      And there are 1 refs under "refs/heads/topic"

    @only_ours
    Scenario: Another worktree's path is briefly missing
      Given the user runs `git worktree add -q --detach ../theirs; mv ../theirs ../away`
      And call 1 to "git.read-tree" fails once
      When a worktree sandbox with the branch "topic" is asked for
      And the user runs `sandkeeper run -- touch new`
      And cleanup runs
      Then in the source, `mv ../away ../theirs; git -C ../theirs status --short` prints ""
