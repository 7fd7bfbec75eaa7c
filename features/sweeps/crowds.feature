@sweep @untraced @nothing_lost @only_ours
Feature: Long histories and large crowds
  Faults come in combinations, and agents come in numbers.

  Background:
    Given a repository

  @fault_rival
  Rule: Many processes share one repository

    @op_create @op_run @op_checkpoint @op_restore @op_apply @op_remove @op_purge
    Scenario: A crowd meets no error and no deadlock, and nothing grows
      Given the user runs `git config reftable.lockTimeout 10000`
      When sixteen processes run whole lifecycles, beside two purge loops and a user who commits and runs gc
      Then every one of their files is in a rescue
      And nothing is left behind
      And there are 1 refs under "refs/heads"
      And the repository is sound

    @op_create
    Scenario Outline: <count> creates at once, <how>
      Given the user runs `git remote add origin .; git fetch -q origin`
      When <count> processes create a sandbox at once, with the arguments `<arguments>`
      Then <done> succeed and <refused> are refused

      Examples:
        | count | how                        | arguments                       | done | refused |
        | 16    | from a remote-tracking ref | --from origin/main --branch b$N | 16   | 0       |
        | 2     | with one name              | same                            | 1    | 1       |
        | 2     | with one branch            | --branch same                   | 1    | 1       |

  @recoverable @fault_death
  Rule: Whatever has happened, a calm purge converges

    Scenario: Random histories
      Then no history of agents, edits, crashes, clock jumps and purges loses work or fails to converge
