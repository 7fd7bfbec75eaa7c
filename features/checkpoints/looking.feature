@honest @op_checkpoint
Feature: Looking at checkpoints
  `log` lists them, and `diff` shows what changed. Neither leaves anything in the repository.

  Background:
    Given a repository
    And the user runs `sandkeeper checkpoint -m one`

  Rule: A checkpoint is named by its label, or by a prefix of its hash

    Scenario: The log is newest first, and has the rescues of this workspace's sandboxes
      Given the user runs `sandkeeper run box -- sh -c 'touch new; sandkeeper checkpoint -m inner'`
      And the user runs `sandkeeper checkpoint -m two`
      When the user runs `sandkeeper log --json`
      Then the answer has checkpoints.label = `["two", "rescue of box", "one"]`

    Scenario: A label that was used twice names the newer one
      Given the user writes "new"
      And the user runs `sandkeeper checkpoint -m one`
      And the user deletes "new"
      When the user runs `sandkeeper restore one`
      Then the source has the work in "new"

    Scenario: A prefix must be unique
      When this program runs:
        """
        from sandkeeper import Keeper, NotFoundError

        workspace, seen = Keeper().workspace("repo"), set()
        while (commit := workspace.checkpoint().commit)[0] not in seen:
            seen.add(commit[0])
        print(workspace.diff(commit[:10].upper()).changes)
        try:
            workspace.diff(commit[0])
        except NotFoundError as error:
            print(error.hint)
        """
      Then it prints "()\nGive more of the hash.\n"

    Scenario: The rescue of a sandbox's sandbox shows in the main checkout once its source has gone
      Given a kept worktree sandbox
      And the agent runs `sandkeeper run inner -- touch new`
      When the user runs `sandkeeper log`
      Then its output lacks "rescue of inner"
      When the user runs `sandkeeper remove box`
      And the user runs `sandkeeper log`
      Then its output has "rescue of inner"

  Rule: A diff is a patch that git accepts

    Scenario: With binary files, modes, links and odd names, whatever the user's diff settings
      Given the user runs `git clone -q . ../clone; git config diff.noprefix true; git config color.ui always; git config diff.external false`
      And the user writes 5 kB to "binary"
      And the user runs `chmod +x README.md; ln -s README.md 'a link'; mv src/lib.py src/漢.py; printf 'a\r\n\377' > src/app.py`
      And the files in the source are noted as "changed"
      When the user runs `sandkeeper diff > ../patch`
      And the source is "../clone"
      And the user runs `git apply ../patch`
      Then the files in the source are those noted as "changed"

    Scenario: Between two checkpoints, as a summary
      Given the user writes "new"
      And the user runs `sandkeeper checkpoint -m two`
      And the user writes "later"
      When the user runs `sandkeeper diff one two --stat`
      Then it prints " new | 1 +\n 1 file changed, 1 insertion(+)\n create mode 100644 new\n"

    Scenario: In a sandbox it starts from the sandbox's start
      Given a kept worktree sandbox
      And the agent writes "first"
      And the agent runs `sandkeeper checkpoint`
      And the agent deletes "README.md"
      When the agent runs `sandkeeper diff --json`
      Then the answer has changes = `[{"path": "README.md", "status": "deleted"}, {"path": "first", "status": "added"}]`

    Scenario: A file that is now left out is not shown as deleted
      Given the user runs `rm src/lib.py; mkfifo src/lib.py; echo more >> README.md`
      When the user runs `sandkeeper diff`
      Then its output has "+more"
      And its output lacks "lib.py"
      And it says "skipped src/lib.py"

    @contained
    Scenario Outline: `<command>` stores nothing
      Given a kept worktree sandbox
      And the agent writes "theirs"
      And the user writes "mine"
      And the user runs `sandkeeper checkpoint -m two`
      And the user writes "later"
      And the user runs `find .git -type f | sort > ../before`
      And the files in the source are noted as "before"
      When the user runs `sandkeeper <command> --json`
      Then the answer has changes.path = `<paths>`
      And the files in the source are those noted as "before"
      And in the source, `find .git -type f | sort | diff ../before -` succeeds

      Examples:
        | command               | paths             |
        | diff                  | ["later"]         |
        | restore one --dry-run | ["later", "mine"] |
        | revert two --dry-run  | ["mine"]          |
        | apply box --dry-run   | ["theirs"]        |

  @only_ours
  Rule: A commit that we did not write is never acted on

    Scenario: One of a newer format is left alone
      Given the user runs `git update-ref refs/sandkeeper/main/0000000002-x $(git cat-file commit $(git rev-list -1 --no-walk --glob=refs/sandkeeper) | sed 's/"format": 1/"format": 2/' | git hash-object -w -t commit --stdin)`
      And the user runs `git update-ref refs/sandkeeper/main/theirs HEAD; git config sandkeeper.keepCheckpoints 1`
      When the user tries `sandkeeper checkpoint`
      Then it exits with 1, saying "Upgrade sandkeeper"
      When cleanup runs
      Then there are 3 refs under "refs/sandkeeper"

    Scenario Outline: One whose tree has the path <name> is refused
      Given the user runs `inner=$(printf '100644 blob %s\tconfig\n' $(git rev-parse HEAD:README.md) | git mktree); tree=$(printf '040000 tree %s\t<name>\n' $inner | git mktree); git update-ref refs/sandkeeper/main/0000000002-x $(git cat-file commit $(git rev-list -1 --no-walk --glob=refs/sandkeeper) | sed "1s/.*/tree $tree/" | git hash-object -w -t commit --stdin)`
      When the user tries `sandkeeper restore one`
      Then it exits with 3, saying "not a safe path"
      And the source has no "../config"
      And the user's index, HEAD, branches, config and hooks are untouched

      Examples:
        | name |
        | ..   |
        | .git |
