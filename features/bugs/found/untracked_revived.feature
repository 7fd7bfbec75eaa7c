@tdd_issue @tdd_issue_untracked-revived @honest
Feature: A file that the agent stopped tracking comes back through a sandbox made from the rescue
  No commit that the new sandbox had been on ever had the file, so it was taken for a new one.

  Background:
    Given a repository
    And a kept worktree sandbox "box"
    And the agent stops tracking "src/lib.py", has git ignore it, and commits

  Scenario: The deletion lands from the new sandbox
    Given the user runs `sandkeeper remove box`
    And the user runs `sandkeeper create box --from "rescue of box"`
    And the user runs `sandkeeper land box`
    When the user runs `sandkeeper land box`
    Then the source has no "src/lib.py"

  Scenario: The deletion had landed before the rescue
    Given the user runs `sandkeeper land box`
    And the agent writes "notes.md"
    And the user runs `sandkeeper remove box`
    And the user runs `sandkeeper create box --from "rescue of box"`
    When the user runs `sandkeeper land box`
    Then the source has no "src/lib.py"
    And the source has the agent's "notes.md"
