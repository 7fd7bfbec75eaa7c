@tdd_issue @tdd_issue_unsigned-sync @honest
Feature: A sync takes the signatures off the sandbox's commits
  `git rebase` signs them again.

  Scenario: The user signs every commit
    Given a repository
    And the user signs every commit
    And a kept worktree sandbox "box" in which the agent commits "notes.md"
    And the user commits "mine.md"
    When the user runs `sandkeeper sync box`
    Then the last commit in the sandbox is signed
