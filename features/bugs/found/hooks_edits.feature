@tdd_issue @tdd_issue_hooks-edits @honest
Feature: What a hook does to one commit spoils the work
  A line that a hook had moved outlived its deletion. A file that a hook unstaged counted as landed, and was not rescued.

  Scenario: A hook moves a line that the agent later deletes
    Given a repository
    And a kept worktree sandbox "box" in which the agent commits the line "fix" in the middle of "src/app.py"
    And the agent commits the removal of the line "fix"
    And the source has a pre-commit hook that sorts "src/app.py"
    When the user runs `sandkeeper land box`
    Then "src/app.py" in the source has "fix" on no line

  Scenario: A hook takes a file out of the commit
    Given a repository
    And a kept worktree sandbox "box" in which the agent writes "notes.md" and "plan.md"
    And the source has a pre-commit hook that unstages "notes.md"
    And the user runs `sandkeeper land box`
    When the user runs `sandkeeper remove box`
    Then the rescue has the agent's "notes.md"
