@tdd_issue @tdd_issue_endless-conflict @op_apply
Feature: A conflict comes back however often it is resolved
  A stash had once touched the file, so each edit to the user's uncommitted lines was taken for putting those away.

  Background:
    Given a repository
    And the user writes "README.md"
    And the user runs `sandkeeper create box --dirty`
    And the agent stashes all changes
    And the agent writes "README.md"
    And the user tries `sandkeeper sync box`

  Scenario: The agent resolves the conflict, as the hint says
    Given the agent writes "both" to "README.md"
    When the user tries `sandkeeper apply box`
    Then it succeeds
    And the source has the agent's "README.md"
