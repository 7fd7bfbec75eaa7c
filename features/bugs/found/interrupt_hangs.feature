@tdd_issue @tdd_issue_interrupt-hangs @all_or_nothing @op_create @fault_interrupt
Feature: A program hangs for ever after a Ctrl-C
  The interruption left a lock of Python's taken, and the next wait for that git needed the lock.

  Scenario: Ctrl-C reaches a program just as it asks whether git has ended
    Given a repository
    When a program that is making a sandbox gets Ctrl-C at the worst instant, and goes on
    Then it succeeds
    And it prints "Interrupted"
    And nothing is left behind
