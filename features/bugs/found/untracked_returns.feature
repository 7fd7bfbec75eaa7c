@tdd_issue @tdd_issue_untracked-returns @honest
Feature: A file that the agent stopped tracking comes back with the next land
  The file stays on the sandbox's disk, ignored, and git's status is clean. Once its deletion had landed, it was
  taken for a new file, and committed again.

  Scenario: The user lands again after the deletion has landed
    Given a repository
    And a kept worktree sandbox "box"
    And the agent stops tracking "src/lib.py", has git ignore it, and commits
    And the user runs `sandkeeper land box`
    When the user runs `sandkeeper land box`
    Then the source has no "src/lib.py"
