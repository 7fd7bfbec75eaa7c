@sweep @untraced @recoverable @nothing_lost @only_ours @all_or_nothing @contained
Feature: A kill at every change to the disk
  A preloaded library counts the changes that the real command and all its children make, and strikes at the Nth.
  After each fault the user's git works before any cleanup, and each working file is wholly old or wholly new.
  After one purge no work is lost, nothing living or foreign has been touched, nothing of ours is left but
  checkpoints and live sandboxes, and `git fsck` passes. A restore, revert or apply run again finishes the job.

  Background:
    Given this machine can run `cc --version`
    And a repository

  Rule: After a kill one purge reclaims what was left, and after a signal that can be caught none is needed

    @op_<operation> @fault_kill @fault_orphaned_git @fault_signal
    Scenario Outline: During <scene>
      Given the scene for "<scene>"
      Then the guarantees hold when, at any change to the disk, every process is killed
      And the guarantees hold when, at any change to the disk, only the parent is killed
      And the guarantees hold when, at any change to the disk, it gets SIGTERM
      And the guarantees hold when, at any change to the disk, it gets SIGINT
      And the guarantees hold when, at any change to the disk, it gets SIGHUP

      Examples: The longest come first, so that the workers end together
        | operation  | scene                  |
        | purge      | purge                  |
        | run        | run from a spare       |
        | run        | run                    |
        | apply      | apply                  |
        | remove     | remove                 |
        | restore    | restore                |
        | revert     | revert                 |
        | create     | create with a branch   |
        | create     | copy with a branch     |
        | create     | copy                   |
        | create     | create                 |
        | checkpoint | checkpoint into a pack |
        | checkpoint | checkpoint             |

  Rule: Flushes are ordered for a power cut

    @op_<operation> @fault_power_cut
    Scenario Outline: The trace of <scene>
      Given the scene for "<scene>"
      Then a power cut at no instant leaves a ref without its objects, or a change without its rescue or undo

      Examples:
        | operation  | scene                  |
        | checkpoint | checkpoint             |
        | checkpoint | checkpoint into a pack |
        | restore    | restore                |
        | revert     | revert                 |
        | apply      | apply                  |
        | remove     | remove                 |
        | run        | run                    |
