@sweep @untraced @recoverable @nothing_lost @all_or_nothing @contained
Feature: A disk that fills at every step
  On a small real file system. When the rescue cannot be written, the sandbox stays.

  Rule: A full disk loses nothing

    @op_<operation> @fault_disk_full
    Scenario Outline: The disk fills during <scene>
      Given everything is on a file system of 4 MB
      And a repository
      And the scene for "<scene>"
      Then the guarantees hold however little space is left

      Examples:
        | operation  | scene                  |
        | create     | create                 |
        | create     | create with a branch   |
        | create     | copy                   |
        | create     | copy with a branch     |
        | run        | run                    |
        | run        | run from a spare       |
        | checkpoint | checkpoint             |
        | checkpoint | checkpoint into a pack |
        | restore    | restore                |
        | revert     | revert                 |
        | apply      | apply                  |
        | remove     | remove                 |
        | purge      | purge                  |
