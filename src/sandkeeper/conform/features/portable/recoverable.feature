@portable @recoverable @leaves_litter
Feature: Any tool recovers from being killed
  SIGKILL runs no handler, so only a later cleanup can reclaim what was left.

  @op_create @fault_kill
  Scenario: Killed during a create
    Given a tool that offers create and cleanup
    And the tool has been used for create and cleanup before
    When the tool and all that it started are killed in the middle of create
    Then git still works for the tool's user
    When the tool runs cleanup
    Then the tool leaves no file or directory behind

  @op_checkpoint @fault_kill
  Scenario: Killed during a batch add
    Given a tool that offers checkpoint and cleanup
    And the tool has been used for checkpoint and cleanup before
    And the tool's repository gets several changes
    And the tool's repository gets batch fsync turned on
    When the tool and all that it started are killed in the middle of checkpoint
    Then git still works for the tool's user
    When the tool runs cleanup
    Then the tool leaves no file or directory behind

  @op_restore @fault_kill
  Scenario: Killed during a restore, which is then run again
    Given a tool that offers checkpoint, restore and cleanup
    And the tool runs checkpoint
    And every file in the tool's repository is overwritten, and one is added
    When the tool and all that it started are killed in the middle of restore
    Then git still works for the tool's user
    When the tool runs cleanup and restore
    Then the files are exactly as at the tool's checkpoint
