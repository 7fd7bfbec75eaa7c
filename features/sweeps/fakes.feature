@sweep @recoverable @nothing_lost @only_ours @all_or_nothing @contained
Feature: A fault at every call to a port
  The calls are counted by running the operation, and each run proves that its fault fired.
  After each fault the user's git works before any cleanup, and each working file is wholly old or wholly new.
  After one purge no work is lost, nothing living or foreign has been touched, nothing of ours is left but
  checkpoints and live sandboxes, and `git fsck` passes. A restore, revert or apply run again finishes the job.

  Background:
    Given a repository

  Rule: An operation can be stopped between any two of its steps

    @op_<operation> @fault_failure
    Scenario Outline: A call fails once during <scene>
      Given the scene for "<scene>"
      Then the guarantees hold whichever call to a port fails once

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

    @op_<operation> @fault_lasting_failure
    Scenario Outline: A call fails from then on during <scene>
      Given the scene for "<scene>"
      Then the guarantees hold whichever call to a port fails from then on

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

    @op_<operation> @fault_timeout
    Scenario Outline: A call times out during <scene>
      Given the scene for "<scene>"
      Then the guarantees hold whichever call to a port times out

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

    @op_<operation> @fault_interrupt
    Scenario Outline: A call is interrupted during <scene>
      Given the scene for "<scene>"
      Then the guarantees hold whichever call to a port is interrupted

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

    @op_<operation> @fault_death
    Scenario Outline: A call dies during <scene>
      Given the scene for "<scene>"
      Then the guarantees hold whichever call to a port dies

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
