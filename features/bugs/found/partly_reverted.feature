@tdd_issue @tdd_issue_partly-reverted @honest
Feature: A reverted commit is not work again, if its land had others
  The sandbox counted as merged, and had nothing to land.

  Scenario: The user reverts one of two commits
    Given a repository
    And a kept worktree sandbox "box" in which the agent commits "notes.md"
    And the agent commits "plan.md"
    And the user runs `sandkeeper land box`
    And the user reverts the last commit
    When the user runs `sandkeeper land box`
    Then the source has the agent's "notes.md" and "plan.md"
