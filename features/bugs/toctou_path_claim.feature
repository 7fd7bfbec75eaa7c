@tdd_issue @tdd_issue_7737 @claimed @op_create
Feature: A sandbox's path is never released and made again
  Reported against cleveragents-core. To get a unique path for a worktree, that tool made a temporary
  directory, deleted it, and gave the free name to git. Another process could take the name in between.
  If it put files there, cleanup deleted them. If it put a link there, the checkout landed somewhere else.

  Background:
    Given a repository

  Rule: From the moment that a path is chosen, nobody else can take it

    @fault_rival
    Scenario Outline: A rival tries to leave <what> at the path of a <kind> sandbox, under <implementation>
      Given the implementation is <implementation>, with the symptom "<symptom>"
      And a rival who tries for the sandbox's path at every step, to leave <what> there
      When a kept <kind> sandbox
      Then nothing has landed in the rival's folder
      When the library is asked to `keeper.get("box", source.path).remove()`
      Then the rival has lost nothing
      And the path was never free
      And nothing is left behind

      Examples: The reference
        | implementation | kind     | what   | symptom |
        | the reference  | worktree | files  | none    |
        | the reference  | worktree | a link | none    |
        | the reference  | copy     | files  | none    |
        | the reference  | copy     | a link | none    |

      @tdd_expected_fail
      Examples: The reported defect
        | implementation                | kind     | what   | symptom                        |
        | a tool that releases the path | worktree | files  | stranger's files were deleted  |
        | a tool that releases the path | worktree | a link | checkout landed somewhere else |

  Rule: A path that somebody else got first stays theirs

    @only_ours @fault_rival @leaves_litter
    Scenario Outline: A rival has left <what> at the path of <where>
      Given a rival who has guessed the path of <where> and left <what> there
      When a worktree sandbox with the branch "topic" is asked for
      Then it raises SandboxCreationError, saying "could not be made"
      And the cause says "File exists"
      When cleanup runs
      Then the rival has lost nothing
      And nothing has landed in the rival's folder
      And in the source, `ls $SANDKEEPER_HOME/records` prints ""
      And the user's index, HEAD, branches, config and hooks are untouched

      Examples:
        | where     | what    |
        | the claim | files   |
        | the claim | a link  |
        | the claim | nothing |
        | the files | files   |
        | the files | a link  |
