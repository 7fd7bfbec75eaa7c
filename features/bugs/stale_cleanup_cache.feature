@tdd_issue @tdd_issue_7443 @fresh @op_purge
Feature: Cleanup looks at the disk again on every call
  Reported against cleveragents-core. That tool's cleanup service listed the sandbox directories once and kept
  the list for life. A service that started with none never saw the ten that were made afterwards.

  Background:
    Given a repository

  Rule: A long-lived service sees what has come and what has gone

    Scenario Outline: Ten sandboxes are made after the first scan, under <implementation>
      Given the implementation is <implementation>, with the symptom "<symptom>"
      And a cleanup service that has already scanned
      When 10 sandboxes are made and abandoned
      And a scan runs
      Then it reports 10 as leftovers

      Examples: The reference
        | implementation | symptom |
        | the reference  | none    |

      @tdd_expected_fail
      Examples: The reported defect
        | implementation              | symptom                  |
        | a tool that lists only once | leftovers.*length of <0> |

    Scenario Outline: Sandboxes made after the first scan are purged, under <implementation>
      Given the implementation is <implementation>, with the symptom "<symptom>"
      And a cleanup service that has already scanned
      When 3 sandboxes are made and abandoned
      And cleanup runs
      Then nothing is left behind

      Examples: The reference
        | implementation | symptom |
        | the reference  | none    |

      @tdd_expected_fail
      Examples: The reported defect
        | implementation              | symptom         |
        | a tool that lists only once | state/sandboxes |

    Scenario: What has gone is no longer listed
      Given a kept worktree sandbox
      And 8 days pass
      And a cleanup service that has already scanned
      When the user runs `sandkeeper remove box`
      And a scan runs
      Then it reports 0 as leftovers
      And it reports 0 as kept

    @only_ours @leaves_litter
    Scenario: That tool's own directories are reported as they come and go, and never deleted
      Given a cleanup service that has already scanned
      When the user writes "../tmp/ca-sandbox-1/notes"
      And the user writes "../tmp/ca-cow-sandbox-2/notes"
      And cleanup runs
      And a scan runs
      Then it reports 2 as foreign
      And the source has the work in "../tmp/ca-sandbox-1/notes"
      When the user deletes "../tmp/ca-sandbox-1"
      And a scan runs
      Then it reports 1 as foreign

  Rule: What cannot be looked at does not stop it

    Scenario: There is no state directory, and no temporary one
      Given the user deletes "../tmp"
      When a scan runs
      Then it reports 0 as leftovers
      When cleanup runs
      Then it reports 0 as failed
      And the source has no "../state"

    Scenario Outline: The folder "<folder>" cannot be read
      Given sandkeeper has no special privileges
      And a kept worktree sandbox
      And the user runs `mkdir ../tmp/ca-sandbox-1; chmod 0 ../state/<folder>`
      When the user tries `sandkeeper scan`
      Then it exits with 0
      And its output has "ca-sandbox-1"
      And in the source, `rmdir ../tmp/ca-sandbox-1; chmod 700 ../state/<folder>` succeeds

      Examples:
        | folder       |
        | records      |
        | sandboxes    |
        | repositories |

    Scenario: A sandbox vanishes in the middle of a purge
      Given the user runs `sandkeeper create one`
      And the user runs `sandkeeper create two`
      And the user runs `sandkeeper create three`
      And 8 days pass
      And just before call 1 to "disk.measure", somebody runs `sandkeeper remove one two`
      When cleanup runs
      Then that has happened
      And it reports 1 as purged
      And it reports 0 as failed
      And nothing is left behind
