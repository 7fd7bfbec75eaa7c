@tdd_issue @tdd_issue_hook-in-the-source @honest
Feature: A hook that finds the project by its own path works on the source
  It saw the user's files, and not the work. What it staged there was committed in place of the agent's edits.

  Scenario: The hook stages every edit
    Given a repository
    And the source has a pre-commit hook that goes to the project by its own path, and stages every edit
    And a kept worktree sandbox "box" in which the agent writes "src/lib.py"
    And the user writes "README.md"
    When the user runs `sandkeeper land box -m "Change the library"`
    Then the branch "main" has these new commits:
      | message            | author | files      |
      | Change the library | User   | src/lib.py |

  Scenario: The hook should refuse the work
    Given a repository
    And the source has a pre-commit hook that goes to the project by its own path, and refuses "BROKEN"
    And a kept worktree sandbox "box" in which the agent writes "BROKEN" to "src/lib.py"
    When the user tries `sandkeeper land box`
    Then it is refused, saying "The pre-commit hook refused"
