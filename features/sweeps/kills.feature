@sweep @recoverable @nothing_lost @only_ours @all_or_nothing @contained
Feature: A kill at every change to the disk
  A preloaded library counts the changes that the real command and all its children make, and strikes at the Nth.
  After each fault the user's git works before any cleanup, and each working file is wholly old or wholly new.
  After one purge no work is lost, nothing living or foreign has been touched, nothing of ours is left but
  checkpoints and live sandboxes, and `git fsck` passes. A restore, revert or apply run again finishes the job.

  Background:
    Given this machine can run `cc --version`
    And a repository

  Rule: After a kill, the user's git works and one purge reclaims what was left

    @op_<operation> @fault_kill
    Scenario Outline: During <scene>, every process is killed
      Given the scene for "<scene>"
      Then the guarantees hold when, at any change to the disk, every process is killed

      Examples:
        | operation  | scene                  |
        | create     | create                 |
        | create     | create with a branch   |
        | create     | copy                   |
        | create     | copy with a branch     |
        | run        | run                    |
        | run        | run from a spare       |
        | checkpoint | checkpoint             |
        | checkpoint | checkpoint into a pack |
        | restore    | restore                |
        | revert     | revert                 |
        | apply      | apply                  |
        | remove     | remove                 |
        | purge      | purge                  |

    @op_<operation> @fault_orphaned_git
    Scenario Outline: During <scene>, only the parent is killed
      Given the scene for "<scene>"
      Then the guarantees hold when, at any change to the disk, only the parent is killed

      Examples:
        | operation  | scene                  |
        | create     | create                 |
        | create     | create with a branch   |
        | create     | copy                   |
        | create     | copy with a branch     |
        | run        | run                    |
        | run        | run from a spare       |
        | checkpoint | checkpoint             |
        | checkpoint | checkpoint into a pack |
        | restore    | restore                |
        | revert     | revert                 |
        | apply      | apply                  |
        | remove     | remove                 |
        | purge      | purge                  |

  Rule: After a signal that can be caught, no purge is needed

    @op_<operation> @fault_signal
    Scenario Outline: During <scene>, it gets SIGTERM
      Given the scene for "<scene>"
      Then the guarantees hold when, at any change to the disk, it gets SIGTERM

      Examples:
        | operation  | scene                  |
        | create     | create                 |
        | create     | create with a branch   |
        | create     | copy                   |
        | create     | copy with a branch     |
        | run        | run                    |
        | run        | run from a spare       |
        | checkpoint | checkpoint             |
        | checkpoint | checkpoint into a pack |
        | restore    | restore                |
        | revert     | revert                 |
        | apply      | apply                  |
        | remove     | remove                 |
        | purge      | purge                  |

    @op_<operation> @fault_signal
    Scenario Outline: During <scene>, it gets SIGINT
      Given the scene for "<scene>"
      Then the guarantees hold when, at any change to the disk, it gets SIGINT

      Examples:
        | operation  | scene                  |
        | create     | create                 |
        | create     | create with a branch   |
        | create     | copy                   |
        | create     | copy with a branch     |
        | run        | run                    |
        | run        | run from a spare       |
        | checkpoint | checkpoint             |
        | checkpoint | checkpoint into a pack |
        | restore    | restore                |
        | revert     | revert                 |
        | apply      | apply                  |
        | remove     | remove                 |
        | purge      | purge                  |

    @op_<operation> @fault_signal
    Scenario Outline: During <scene>, it gets SIGHUP
      Given the scene for "<scene>"
      Then the guarantees hold when, at any change to the disk, it gets SIGHUP

      Examples:
        | operation  | scene                  |
        | create     | create                 |
        | create     | create with a branch   |
        | create     | copy                   |
        | create     | copy with a branch     |
        | run        | run                    |
        | run        | run from a spare       |
        | checkpoint | checkpoint             |
        | checkpoint | checkpoint into a pack |
        | restore    | restore                |
        | revert     | revert                 |
        | apply      | apply                  |
        | remove     | remove                 |
        | purge      | purge                  |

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
