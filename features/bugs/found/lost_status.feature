@tdd_issue @tdd_issue_lost-status @honest @op_land
Feature: Work lands though its check failed, if whoever started sandkeeper ignores SIGCHLD
  A daemon does that to leave no zombies. The system then keeps no exit status, and each was taken for 0.

  Background:
    Given a repository
    And a kept worktree sandbox "box" in which the agent writes "notes.md"

  Scenario: A daemon starts a land whose check fails
    When a daemon that ignores SIGCHLD runs `sandkeeper land box --check false`
    Then it is refused, saying "The check ended with status 1"
    And the source has no "notes.md"

  Scenario: A daemon calls the library for a land whose check fails
    When a daemon that ignores SIGCHLD has the library land the sandbox, with a check that fails
    Then it fails, saying "SIGCHLD"
    And the source has no "notes.md"
