@tdd_issue @tdd_issue_undo-of-pushed @only_ours
Feature: The undo of a land is wrong about published commits
  It dropped a commit that had been pushed, and its hint reverted a teammate's commit too.

  Scenario: Only the first of two commits was pushed
    Given a repository with a remote
    And a kept worktree sandbox "box" in which the agent commits "notes.md"
    And the agent commits "plan.md"
    And the user runs `sandkeeper land box`
    And the user pushes all but the last commit
    When the user tries `sandkeeper undo`
    Then it is refused, saying "revert --no-edit"

  Scenario: The land came with a teammate's commit
    Given a repository with a remote
    And a kept worktree sandbox "box"
    And a teammate pushes a commit
    And the agent pulls with a rebase
    And the agent commits "notes.md"
    And the user runs `sandkeeper land box`
    And the user pushes main
    And the user tries `sandkeeper undo`
    When the user runs the command that it suggested
    Then the branch "main" has "team.md"
    And the source has no "notes.md"
