@tdd_issue @tdd_issue_picked-commit @honest
Feature: A commit that the user has cherry-picked lands again
  `git rebase` skips such a commit. If the user had since moved its lines, the land added them a second time.

  Scenario: The user picks a fix, and then moves it
    Given a repository
    And a kept worktree sandbox "box" in which the agent commits "notes.md"
    And the agent commits the line "fix" in the middle of "src/app.py"
    And the user picks the sandbox's last commit
    And the user moves the line "fix" to the end of "src/app.py", and commits
    When the user runs `sandkeeper land box`
    Then "src/app.py" in the source has "fix" on 1 line
    And the source has the agent's "notes.md"
