@tdd_issue @tdd_issue_put-away-reverses @honest
Feature: The user's own edit is reversed, though the agent only put it away
  Only a stash that its reflog listed, or a reset, was known as a way to put away a file of --dirty.

  Background:
    Given a repository
    And the user writes "README.md"
    And the user runs `sandkeeper create box --dirty`

  Scenario: The agent stashes it, and the stash's reflog expires
    Given the agent stashes all changes
    And git collects its garbage
    When the user runs `sandkeeper apply box`
    Then the source has the user's "README.md"

  Scenario: The agent commits it, and reverts that commit
    Given the agent commits all changes
    And the agent reverts their own last commit
    When the user runs `sandkeeper apply box`
    Then the source has the user's "README.md"
