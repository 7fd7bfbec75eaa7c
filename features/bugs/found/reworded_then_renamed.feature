@tdd_issue @tdd_issue_reworded-then-renamed @honest
Feature: Landed work is listed again after the user rewords it and the agent renames its file
  The sandbox had synced in between. The rename made it look as if the user had dropped the first land.

  Scenario: The agent's rename lands on the reworded commit
    Given a repository
    And every command is watched
    And a kept worktree sandbox "box"
    And the agent writes "agent 1" to "src/lib.py"
    And the user runs `sandkeeper land box`
    And the user runs `sandkeeper sync box`
    And the user rewords the last commit
    And the agent renames "src/lib.py" to "src/util.py"
    When the user runs `sandkeeper land box`
    Then any land has left no work behind
