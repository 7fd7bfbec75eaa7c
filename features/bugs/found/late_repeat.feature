@tdd_issue @tdd_issue_late-repeat @honest
Feature: A turn's end that arrives again makes the user's edits the turn's
  It was known for a repeat only if nothing had been recorded in between.

  Scenario: The user has taken a checkpoint meanwhile
    Given a repository
    And the user is talking to Claude Code
    And a turn "one" in which the agent writes "notes.md"
    And the user writes "mine.md"
    And the user runs `sandkeeper checkpoint`
    And the host sends its last event again
    When the user runs `sandkeeper undo`
    Then the source has the user's "mine.md"
    And the source has no "notes.md"
