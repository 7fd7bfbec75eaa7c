@portable @nothing_lost @leaves_litter
Feature: Any tool saves work before it deletes it, or refuses
  Either is right. The work must still be in some file, or reachable from some ref.

  @op_remove
  Scenario Outline: A sandbox with work in it is removed
    Given a tool that offers create and remove
    And the tool runs create
    And the tool's sandbox gets <work>
    When the tool tries remove
    Then the tool has left that work in place, or saved it

    Examples:
      | work                              |
      | an untracked file                 |
      | a commit                          |
      | an edit that is only staged       |
      | a nested repository with a commit |

  @op_purge
  Scenario: Cleanup meets a sandbox with an edit
    Given a tool that offers create and cleanup
    And the tool runs create
    And the tool's sandbox gets an edit
    When the tool tries cleanup
    Then the tool has left that work in place, or saved it

  @op_purge
  Scenario: Cleanup meets a deleted sandbox that had a commit
    Given a tool that offers create and cleanup
    And the tool runs create
    And the tool's sandbox gets a commit
    And the tool's sandbox is deleted by hand
    When the tool tries cleanup
    Then the tool has left that work in place, or saved it

  @op_restore
  Scenario Outline: A restore goes back past newer work
    Given a tool that offers checkpoint and restore
    And the tool runs checkpoint
    And the tool's repository gets <work>
    When the tool tries restore
    Then the tool has left that work in place, or saved it

    Examples:
      | work            |
      | an edit         |
      | an ignored file |
