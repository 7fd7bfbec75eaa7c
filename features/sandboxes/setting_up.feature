@op_create
Feature: A sandbox that can run the project
  A checkout lacks the ignored files and the installed packages that a project needs.

  Background:
    Given a repository

  Rule: .worktreeinclude copies the files that match it and are git-ignored

    Scenario Outline: The file is saved <how>
      Given the user runs `mkdir -p build/cache; echo e > .env; echo c > build/cache/c; echo o > build/o; echo l > a.log; echo u > untracked`
      And the user runs `printf '<start>.env<end># comment<end><end>build/<end>!build/o<end>untracked<end>' <filter> > .worktreeinclude`
      When the user runs `sandkeeper create box`
      Then in the sandbox, `git status --short --ignored -uall | grep -v build/o` prints "!! .env\n!! build/cache/c"
      When the user runs `sandkeeper remove box`
      Then there is no rescue

      Examples:
        | how                 | start        | end  | filter             |
        | plainly             |              | \n   |                    |
        | with CRLF and a BOM | \357\273\277 | \r\n |                    |
        | as UTF-16           |              | \r\n | \| iconv -t UTF-16 |

    @only_ours
    Scenario: Nothing is copied through a link that the checkout made
      Given the user runs `mkdir ../outside; ln -s $SCRATCH/outside config; git add config; git commit -qm link`
      And the user runs `rm config; mkdir config; echo e > config/.env; echo .env > .worktreeinclude`
      When the user runs `sandkeeper create`
      Then the source has no "../outside/.env"

    Scenario: A copied virtualenv still points at the source
      Given the user runs `mkdir -p build/env/bin; touch build/env/pyvenv.cfg; echo "VIRTUAL_ENV=$PWD/build/env" > build/env/bin/activate`
      When the user runs `sandkeeper create --copy`
      Then it says "virtualenv 'build/env' still points at the source"

  Rule: The setup and teardown commands run in the sandbox

    Scenario: They are given the paths, and what setup makes is not work
      Given the user runs `git config sandkeeper.setup 'echo noise; echo "$SANDKEEPER_NAME $SANDKEEPER_SOURCE $SANDKEEPER_SANDBOX" > made'`
      When the user runs `sandkeeper create box`
      Then it prints "$BOX\n"
      And in the sandbox, `cat made` prints "box $SOURCE $BOX"
      When the user runs `sandkeeper remove box`
      Then there is no rescue

    @all_or_nothing @fault_failure
    Scenario: A failing setup fails the creation
      Given the user runs `git config sandkeeper.setup 'echo no network >&2; exit 3'`
      When the user tries `sandkeeper create --branch topic`
      Then it exits with 1, saying "sandkeeper.setup ended with status 3. no network"
      And nothing is left behind
      And the user's index, HEAD, branches, config and hooks are untouched

    @nothing_lost @op_remove
    Scenario: Teardown runs before the rescue, and its failure is only reported
      Given the user runs `git config sandkeeper.teardown 'printf "work in dump" > dump; exit 1'`
      And a kept worktree sandbox
      When the user runs `sandkeeper remove box`
      Then it says "The teardown of box failed"
      And the rescue holds "dump"
      And nothing is left behind

    @op_remove
    Scenario: Teardown can stop a service that setup started, and can call sandkeeper
      Given the user runs `mkfifo ../up ../down; echo 'echo > $SCRATCH/up; read x < $SCRATCH/down; cd /; echo > $SCRATCH/up' > ../service`
      And the user runs `git config sandkeeper.setup 'setsid sh $SCRATCH/service > /dev/null 2>&1 & read x < $SCRATCH/up'`
      And the user runs `git config sandkeeper.teardown 'sandkeeper checkpoint && echo > $SCRATCH/down && read x < $SCRATCH/up'`
      And a kept worktree sandbox
      When the user runs `sandkeeper remove box`
      Then there are 1 refs under "refs/sandkeeper"
      And nothing is left behind

    @only_ours
    Scenario: A command that git config includes from the working files is never run
      Given the user runs `git config -f shared.conf sandkeeper.setup 'touch $SCRATCH/ran'; git add .; git commit -qm conf`
      And the user runs `git config include.path ../shared.conf`
      When the user runs `sandkeeper create`
      Then it says "sandkeeper.setup is ignored"
      And the source has no "../ran"
