@tdd_issue @tdd_issue_undone-then-rescued @nothing_lost
Feature: Work that was applied and undone counts as landed once it is rescued
  The rescue names the apply, and that was read as a sign that the apply still stood.

  Background:
    Given a repository
    And a kept worktree sandbox "box" in which the agent commits "notes.md"
    And the agent writes "plan.md"
    And the user runs `sandkeeper apply box`
    And the user runs `sandkeeper undo`

  Scenario: The user forgets the rescue
    Given the user runs `sandkeeper remove box`
    When the user tries `sandkeeper forget "rescue of box"`
    Then it is refused

  Scenario: The user merges the commits, and applies the rest
    Given the user merges the sandbox's commits
    And the user runs `sandkeeper remove box`
    When the user runs `sandkeeper apply "rescue of box"`
    Then the source has the agent's "notes.md" and "plan.md"
