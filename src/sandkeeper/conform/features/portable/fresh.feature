@portable @fresh @op_purge @leaves_litter
Feature: Any tool's cleanup looks at the disk again
  What one cleanup saw says nothing about the next.

  Scenario: A leftover appears after the first cleanup
    Given a tool that offers create and cleanup
    And the tool runs cleanup and create
    And the tool's sandbox is deleted by hand
    When the tool runs cleanup
    Then git no longer lists the tool's sandbox
