@op_run
Feature: Running a command in a held sandbox
  `sandkeeper run` makes a sandbox, runs one command in it, saves the work and removes it.

  Background:
    Given a repository

  Rule: The command behaves as it would without us

    Scenario Outline: The exit code is <code> when the command <does>
      When the user tries `sandkeeper run <arguments>`
      Then it exits with <code>
      And nothing is left behind

      Examples:
        | does              | arguments                | code |
        | fails             | -- sh -c 'exit 7'        | 7    |
        | gets a signal     | -- sh -c 'kill -TERM $$' | 143  |
        | does not exist    | -- no-such-program       | 127  |
        | is not executable | -- ./README.md           | 126  |
        | is not given      |                          | 125  |
        | lacks its dashes  | box echo                 | 125  |

    @only_ours
    Scenario: It starts in the matching directory, with its input, and without the outer git's variables
      Given the variable GIT_DIR is "$SOURCE/.git"
      When the user runs `mkdir src/new; echo hello | sandkeeper -C src/new run -- sh -c 'cat; git rev-parse --show-prefix; git add -A; echo $0' --json`
      Then it prints "hello\nsrc/new/\n--json\n"
      And the user's index, HEAD, branches, config and hooks are untouched

    Scenario: It has the terminal, and Ctrl-Z suspends it
      When a shell on a terminal is given:
        | keys                                                        | until it shows |
        | sandkeeper run -- sh -c 'echo ask$?; read a; echo got $a'\n | ask0           |
        | \x1a                                                        | Stopped        |
        | fg\n                                                        | read a         |
        | this\n                                                      | got this       |
        | echo back$?\n                                               | back0          |
      Then nothing is left behind

  @nothing_lost
  Rule: However the command ends, its work is saved and nothing is left

    Scenario: What it left running is ended before the rescue
      When the user starts `sandkeeper run -- sh -c 'printf "work in f" > f; sh -c "trap : TERM; while :; do $WAIT; done" & read x < $SCRATCH/agent-go'`, and it comes to wait
      And sandkeeper gets SIGTERM
      And sandkeeper ends
      Then what was waiting has been ended
      And the rescue holds "f"
      And nothing is left behind

    @fault_signal
    Scenario Outline: <signal> is passed on to the command
      Given an agent holds a sandbox
      And the agent writes "notes.md"
      When sandkeeper gets <signal>
      And sandkeeper ends
      Then it exits with <code>, saying "Its work is saved"
      And the rescue holds "notes.md"
      And nothing is left behind

      Examples:
        | signal  | code |
        | SIGTERM | 143  |
        | SIGINT  | 130  |
        | SIGHUP  | 129  |

    @fault_signal
    Scenario: So is a signal that does not wake sandkeeper, such as one that another thread receives
      When this program runs:
        """
        import signal, threading, time
        from sandkeeper import Keeper

        def strike():
            while not callable(signal.getsignal(signal.SIGUSR1)) or ") S " not in open("/proc/self/stat").read():
                time.sleep(0.05)
            signal.pthread_kill(threading.get_ident(), signal.SIGUSR1)

        with Keeper().sandbox("repo") as box:
            threading.Thread(target=strike, daemon=True).start()
            print(box.run(["sleep", "20"], foreground=True).returncode == -signal.SIGUSR1)
        """
      Then it prints "True\n"

    @fault_signal @all_or_nothing
    Scenario: A signal during the checkout stops git too
      Given the user runs `echo '*.py filter=slow' > .git/info/attributes; git config filter.slow.smudge 'eval "$WAIT"'`
      When the user starts `sandkeeper run -- true`, and it comes to wait
      And sandkeeper gets SIGINT
      And sandkeeper ends
      Then it exits with 130, saying "Interrupted"
      And what was waiting has been ended
      And nothing is left behind

    Scenario: --keep keeps it
      When the user runs `sandkeeper run box --keep -- touch new`
      And cleanup runs
      Then nothing is left behind but the sandbox

    Scenario: A sandbox that is still in use becomes a kept one
      Given an agent holds a sandbox
      And a shell is sitting in the sandbox
      When it is let go
      And sandkeeper ends
      Then it exits with 0, saying "is working in it"
      When the user runs `sandkeeper list --json`
      Then the answer has sandboxes.held = `[false]`

  @nothing_lost @op_apply
  Rule: --apply lands the work only if the command succeeded

    Scenario Outline: The command exits with <code>
      When the user tries `sandkeeper run --apply -- sh -c 'printf "work in f" > f; exit <code>'`
      Then it exits with <code>
      And in the source, `git status --short` prints "<status>"
      And the rescue holds "f"
      And nothing is left behind

      Examples:
        | code | status |
        | 0    | ?? f   |
        | 1    |        |

    Scenario: A failed apply keeps the sandbox
      Given the user writes "mine" to "README.md"
      When the user tries `sandkeeper run --apply -- sh -c 'echo theirs > README.md'`
      Then it exits with 125, saying "conflict: README.md"
      And "README.md" in the source holds "mine"
      When cleanup runs
      Then "README.md" in the sandbox holds "theirs\n"
