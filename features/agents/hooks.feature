Feature: Answering an agent host's events
  `sandkeeper hook` reads one JSON event from standard input. It never exits with 2, which would block the agent.

  Background:
    Given a repository

  @nothing_lost @op_create @op_remove
  Rule: The host's worktrees are sandboxes

    Scenario: One is made, asked for again, and removed with its work saved
      When the host sends the event `{"hook_event_name": "WorktreeCreate", "cwd": "$SOURCE", "name": "fix/login", "session_id": "1"}`
      Then it prints "$BOX\n"
      When the agent writes "notes.md"
      And the host sends the event `{"hook_event_name": "WorktreeCreate", "cwd": "$SOURCE", "name": "fix/login"}`
      Then nothing is left behind but the sandbox
      When the agent runs `printf '{"hook_event_name": "WorktreeRemove", "cwd": "%s", "worktree_path": "%s"}' $BOX $BOX | sandkeeper hook; true`
      Then the rescue holds "notes.md"
      And nothing is left behind

    @only_ours
    Scenario: A worktree that is not ours is left
      Given the user runs `git worktree add -q ../theirs`
      When the host sends the event `{"hook_event_name": "WorktreeRemove", "cwd": "$SOURCE", "worktree_path": "$SCRATCH/theirs"}`
      Then it exits with 1, saying "no sandbox"
      And "../theirs/README.md" in the source holds "read me\n"

  @op_checkpoint
  Rule: Each turn is checkpointed in silence

    Scenario Outline: <event>
      Given the user writes "notes.md"
      When the host sends the event `<start>{"hook_event_name": "<event>", "cwd": "$SOURCE/src", "prompt": "a secret"}\r\n`
      Then it exits with 0
      And it prints ""
      When the user runs `sandkeeper log --json`
      Then the answer has checkpoints.label = `["<label>"]`

      Examples:
        | event            | start        | label       |
        | UserPromptSubmit |              | before turn |
        | Stop             | \xef\xbb\xbf | after turn  |

  Rule: A bad event is an error that does not block the agent

    Scenario Outline: <flaw>
      When the host sends the event `<event>`
      Then it exits with 1, saying "<words>"
      And it gives one error with a hint
      And it prints ""

      Examples:
        | flaw               | event                                                                 | words               |
        | Not JSON           | {                                                                     | not JSON            |
        | Not an object      | []                                                                    | not a JSON object   |
        | No directory       | {"hook_event_name": "Stop", "cwd": 7}                                 | needs 'cwd'         |
        | A missing one      | {"hook_event_name": "Stop", "cwd": "/nowhere"}                        | no directory        |
        | An unknown event   | {"hook_event_name": "Other"}                                          | Register the hook   |
        | A name that climbs | {"hook_event_name": "WorktreeCreate", "cwd": "$SOURCE", "name": ".."} | cannot be a sandbox |

    Scenario: An endless event is refused
      When the user tries `yes | sandkeeper hook`
      Then it exits with 1, saying "larger than 8.0 MiB"
