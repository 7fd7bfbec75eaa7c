@tdd_issue @tdd_issue_undone-apply @only_ours
Feature: A land takes away the user's uncommitted edit, after an undone apply
  The land took that edit for applied work that the agent had since taken back, and did not name the file.

  Scenario: The agent discards the edit that a sync brought
    Given a repository
    And a kept worktree sandbox "box"
    And the user writes "README.md"
    And the user runs `sandkeeper sync box`
    And the agent discards all uncommitted edits
    And the agent commits "notes.md"
    And the user commits "mine.md"
    And the user runs `sandkeeper apply box`
    And the user runs `sandkeeper undo`
    When the user runs `sandkeeper land box`
    Then the source has the user's "README.md"
