@tdd_issue @tdd_issue_untracked-edit @nothing_lost
Feature: An edit to a file that the agent stopped tracking is deleted without a word
  The work was the file's deletion, and that had landed. The file was in view, so no warning named it either.

  Scenario: The agent writes to the file after a squash has landed
    Given a repository
    And a kept worktree sandbox "box"
    And the agent stops tracking "src/lib.py", has git ignore it, and commits
    And the user runs `sandkeeper land box --squash`
    And the agent writes "src/lib.py"
    When the user runs `sandkeeper remove box`
    Then the rescue has the agent's "src/lib.py"
