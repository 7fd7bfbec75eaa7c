@tdd_issue @tdd_issue_check-of-old-code @honest
Feature: A check passes without having seen the work
  A build folder led back to the source, an old product seemed new, or a sparse checkout hid the changed file.

  Scenario: A build folder names the source by its absolute path
    Given a repository
    And the source has a configured build folder, whose script prints "src/lib.py"
    And a kept worktree sandbox "box" in which the agent writes "BROKEN" to "src/lib.py"
    When the user tries `sandkeeper land box --check "! build/test | grep BROKEN"`
    Then it is refused, saying "The check ended with status 1"

  Scenario: A product of the old code is in a folder of programs
    Given a repository
    And the source has built "src/lib.py" into an ignored "build/bin/lib", by a makefile
    And a kept worktree sandbox "box" in which the agent writes "BROKEN" to "src/lib.py"
    When the user tries `sandkeeper land box --check "! make | grep cp"`
    Then it is refused, saying "The check ended with status 1"

  Scenario: The work is outside the source's sparse checkout
    Given a repository whose sparse checkout leaves out "far"
    And a kept worktree sandbox "box" in which the agent leaves the sparse checkout, and edits "far/f"
    When the user tries `sandkeeper land box --check "! grep -x x far/f"`
    Then it is refused, saying "The check ended with status 1"
