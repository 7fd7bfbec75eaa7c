@tdd_issue @tdd_issue_partly-kept-hashes @honest
Feature: Work is still listed after a land in which only some commits kept their hashes
  The baseline went back to the last of those commits.

  Scenario: The second commit sweeps up the user's file, and so is made again
    Given a repository
    And every command is watched
    And the user writes "user 0" to "README.md"
    And the user runs `sandkeeper create box --dirty`
    And the agent commits "one" in "src/lib.py", and nothing else
    And the agent writes "two" to "src/lib.py"
    And the agent commits all changes
    When the user runs `sandkeeper land box`
    Then any land has left no work behind
