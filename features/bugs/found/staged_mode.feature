@tdd_issue @tdd_issue_staged-mode @honest
Feature: A mode that was only staged is listed as work after it has landed
  Where git does not trust file modes, the land's mark was read with the modes of the sandbox's HEAD.

  Scenario: A staged mode lands once
    Given a repository in which git does not trust file modes
    And every command is watched
    And a kept worktree sandbox "box"
    And the agent commits the mode of "src/lib.py" as executable
    And the agent uncommits their own last commit
    When the user runs `sandkeeper land box`
    Then any land has left no work behind
