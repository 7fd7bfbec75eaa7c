@tdd_issue @tdd_issue_undone-sync @honest
Feature: A land leaves out applied work, once a sync has been undone
  The work is still in the user's files, but is not committed, and the land does not say so.
  Found by the hunt, in history 592 of seed 209.

  Scenario: Part of the work is applied, and a sync is undone
    Given a repository
    And every command is watched
    And a kept worktree sandbox "box"
    And the agent writes "agent 9" to "src/lib.py"
    And the agent writes "agent 10" to "notes.md"
    And the user tries `sandkeeper apply box -- src`
    And the user tries `sandkeeper sync box`, and undoes it
    When the user tries `sandkeeper land box`
    Then the story ends as it would without its detours
