@sweep @untraced @recoverable @nothing_lost @only_ours @all_or_nothing @contained
Feature: A fault at every call to a port
  The calls are counted by running the operation, and each run proves that its fault fired.
  After each fault the user's git works before any cleanup, and each working file is wholly old or wholly new.
  After one purge no work is lost, nothing living or foreign has been touched, nothing of ours is left but
  checkpoints and live sandboxes, and `git fsck` passes. A restore, revert or apply run again finishes the job.

  Background:
    Given a repository

  Rule: An operation can be stopped between any two of its steps

    @op_<operation> @fault_failure @fault_lasting_failure @fault_timeout @fault_interrupt @fault_death
    Scenario Outline: During <scene>
      Given the scene for "<scene>"
      Then the guarantees hold whichever call to a port fails once
      And the guarantees hold whichever call to a port fails from then on
      And the guarantees hold whichever call to a port times out
      And the guarantees hold whichever call to a port is interrupted
      And the guarantees hold whichever call to a port dies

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
