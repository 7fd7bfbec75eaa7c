@portable @honest @op_checkpoint @leaves_litter
Feature: Any tool's checkpoint gives back what was there
  A checkpoint that is quietly wrong is found out only when it is needed.

  Background:
    Given a tool that offers checkpoint and restore

  Scenario Outline: Files come back byte for byte
    Given the tool's repository gets <files>
    And the tool runs checkpoint
    And every file in the tool's repository is overwritten, and one is added
    When the tool runs restore
    Then the files are exactly as at the tool's checkpoint

    Examples:
      | files                                             |
      | odd names, binary data, a script and a link       |
      | CRLF line endings under text=auto                 |
      | an edit to a file that is marked assume-unchanged |

  Scenario: A nested repository is saved or named
    Given the tool's repository gets a nested repository
    And the tool's repository gets an edit
    When the tool tries checkpoint
    Then the tool's checkpoint has failed and published nothing, or restores all that it did not name
