@portable @only_ours @leaves_litter
Feature: Any tool leaves other people's things alone
  The repository is shared with its user, with other tools, and with other copies of the same tool.

  @op_restore
  Scenario: A checkpoint is restored under a user who is in the middle of something
    Given a tool that offers checkpoint and restore
    And the tool runs checkpoint
    And the tool's user has a stash, a hook, staged work and a branch with the sandbox's name
    When the tool tries restore and checkpoint
    Then the tool has not changed the user's index, HEAD, branches, stash, config or hooks

  @op_create
  Scenario: A sandbox is asked for under the name of the user's branch
    Given a tool that offers create and remove
    And the tool's user has a stash, a hook, staged work and a branch with the sandbox's name
    When the tool tries create and remove
    Then the tool has not changed the user's index, HEAD, branches, stash, config or hooks

  @op_remove
  Scenario: A sandbox links to a folder outside it
    Given a tool that offers create and remove
    And a stranger's folder is linked from a commit in the tool's repository
    When the tool runs create and remove
    Then the tool's sandbox is gone
    And the tool has not touched the stranger's files

  @op_remove @fault_rival
  Scenario: A sandbox's path now holds a stranger's directory
    Given a tool that offers create and remove
    And the tool runs create
    And the tool's sandbox is deleted by hand
    And a stranger puts a directory where the tool's sandbox was
    When the tool tries remove
    Then the tool has not touched the stranger's files

  @op_purge
  Scenario: The user's own worktree is missing for a while
    Given a tool that offers create and cleanup
    And the tool runs create
    And the tool's user has a worktree on a drive that is unplugged
    When the tool tries cleanup
    Then the worktree of the tool's user works once its drive is back

  @op_purge @fault_rival
  Scenario: Cleanup runs while a sandbox is being made
    Given a tool that offers create and cleanup
    When a second copy of the tool tries cleanup in the middle of create
    Then the tool's sandbox is whole

  @op_checkpoint @fault_rival
  Scenario: Another process's batch add overlaps a checkpoint that is stopped
    Given a tool that offers checkpoint
    And the tool's repository gets several changes
    When another process starts a batch add in the middle of the tool's checkpoint, which then gets SIGTERM
    Then the tool has not touched the stranger's files
