Feature: A good terminal citizen
  Answers go to standard output and everything else to standard error. A pipe gets plain text, a script gets
  JSON, and users' text never acts on the terminal.

  Background:
    Given a repository

  Rule: Scripts get one JSON object, or plain text

    Scenario: list and path cover this source's sandboxes, and --all every one
      Given the user runs `git clone -q . ../other; sandkeeper -C ../other create theirs`
      And a kept copy sandbox
      When the user runs `sandkeeper --json -C src list`
      Then the answer has sandboxes.path = `["$BOX"]`
      When the user runs `sandkeeper list --all`
      Then its output has "NAME    KIND      STATE  AGE  SOURCE"
      And its output has "theirs  worktree  kept"
      When the user runs `sandkeeper path box`
      Then it prints "$BOX\n"
      When the user tries `sandkeeper path theirs --json`
      Then it exits with 1
      And the answer has error.hint = `"There are 'box'."`

    Scenario: A usage error is JSON too
      When the user tries `sandkeeper remove --json`
      Then it exits with 2
      And the answer has error.kind = `"usage"`

    Scenario: A misspelt name removes nothing
      Given a kept worktree sandbox
      When the user tries `sandkeeper remove box bxo`
      Then it exits with 1
      And the sandbox is still there

    Scenario: A closed pipe is no error worth a word
      Given the user runs `sandkeeper checkpoint; seq 100000 > long`
      When the user runs `sandkeeper diff 2> ../errors | head -1; cat ../errors`
      Then it prints "diff --git a/long b/long\n"

    Scenario Outline: <trouble> is one clear error
      When the user tries `<line>`
      Then it exits with 1, saying "<words>"

      Examples:
        | trouble                     | line                                       | words                |
        | A full disk for the answer  | sandkeeper checkpoint > /dev/full          | could not be written |
        | A deleted current directory | mkdir x; cd x; rmdir ../x; sandkeeper list | has been deleted     |

    Scenario Outline: `<arguments>` answers without importing GitPython, behave or rich
      Given a kept worktree sandbox
      When the user runs `PYTHONPROFILEIMPORTTIME=1 sandkeeper <arguments> 2> ../imports; grep -q argparse ../imports; ! grep -E ' (git|behave|rich)$' ../imports`
      Then its output has "<words>"

      Examples:
        | arguments | words      |
        | --help    | examples:  |
        | --version | sandkeeper |
        | list      | box        |
        | path box  | /box       |

    Scenario: -v shows the git commands
      When the user runs `sandkeeper -v checkpoint`
      Then it says "git config"

    Scenario: Completion knows the sandboxes' names
      Given a kept worktree sandbox
      When the user runs `sandkeeper completion bash`
      Then its output has "complete "
      When the user runs `_ARGCOMPLETE=1 COMP_LINE='sandkeeper remove b' COMP_POINT=19 sandkeeper 8>&1`
      Then it prints "box "

  Rule: People get tables, colour and progress

    Scenario: On a terminal, unless NO_COLOR is set
      Given the user runs `sandkeeper checkpoint -m '[red]one'; printf 'new\033[2J\n' > new`
      When a shell on a terminal is given:
        | keys                                      | until it shows              |
        | sandkeeper diff; echo end$?\n             | \x1b[32m+new\\x1b[2J        |
        | sandkeeper log; echo end$?\n              | [red]one                    |
        | NO_COLOR=1 sandkeeper diff; echo last$?\n | @@\r\n+new\\x1b[2J\r\nlast0 |
      Then its output lacks "\x1b[2J"

    Scenario: Long work shows a spinner
      Given the user runs `mkfifo ../go; git config sandkeeper.setup 'read x < $SCRATCH/go'`
      When a shell on a terminal is given:
        | keys                                                                     | until it shows |
        | (read x < /dev/tty; echo > ../go) \| sandkeeper create box; echo end$?\n | 0:00:0         |
        | \n                                                                       | end0           |
      Then its output has "/box"

    Scenario: Control characters in a label or a file's name are shown escaped
      Given the user runs `sandkeeper checkpoint -m "$(printf 'a\033[2J\nb')"`
      And the user writes "x\x1b[2J\xff"
      When the user runs `sandkeeper log`
      Then its output has "a\\x1b[2J\\nb"
      When the user runs `sandkeeper restore "$(printf 'a\033[2J\nb')"`
      Then it prints "deleted  x\\x1b[2J\\xff\n"

  Rule: Input is read as people type it

    Scenario Outline: A time to live of <typed>
      When the user runs `sandkeeper create --ttl '<typed>' --json`
      Then the answer has ttl = `<seconds>`

      Examples:
        | typed     | seconds |
        | 7d        | 604800  |
        | 90 min    | 5400    |
        | 1h30m     | 5400    |
        | 1.5 Hours | 5400    |
        | 45        | 45      |

    Scenario: Paths with spaces or a tilde
      Given the user runs `git clone -q . "$HOME/my project"`
      And the variable SANDKEEPER_HOME is "~/my state"
      When the user runs `sandkeeper -C "~/my project" create box`
      Then its output has "$HOME/my state/sandboxes/"
      And in the source, `sandkeeper -C "~/my project" remove box` succeeds

    Scenario: The state directory defaults to the user's
      When the user runs `unset SANDKEEPER_HOME; sandkeeper create box; sandkeeper remove box`
      Then its output has "$HOME/.local/state/sandkeeper/sandboxes/"
