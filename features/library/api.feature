Feature: The Python library
  `Keeper` does all that the command does, and prints nothing.

  Background:
    Given a repository

  @nothing_lost @op_run
  Rule: A held sandbox lasts as long as its block

    @only_ours @op_apply @op_restore
    Scenario: A harness's whole loop, beside uncommitted and staged changes
      Given the user runs `echo staged > README.md; git add README.md; echo later > README.md`
      And the user runs `printf '#!/bin/sh\necho tested > src/lib.py' > ../bin/pytest; chmod +x ../bin/pytest`
      And the files in the source are noted as "before"
      When this program runs:
        """
        from sandkeeper import Keeper

        keeper = Keeper()
        with keeper.sandbox("repo") as box:
            before = box.checkpoint("before turn 1")
            box.run(["pytest"])
            print(box.diff(before))
            box.restore(before)
            box.apply()

        keeper.workspace("repo").checkpoint()
        keeper.scan(); keeper.purge()
        """
      Then its output has "-lib\n+tested\n"
      And the files in the source are those noted as "before"
      And the user's index, HEAD, branches, config and hooks are untouched
      And nothing is left behind

    Scenario: Its status follows its life, which cannot be lived twice
      When this program runs:
        """
        from sandkeeper import Keeper, SandkeeperError

        box = Keeper().sandbox("repo", copy=True)
        print(type(box).__name__, box.status)
        with box:
            print(box.status, type(Keeper().workspace(box.path)).__name__, box.log())
        print(box.status, box.outcome.removed, box.outcome.rescue, box.remove().removed)
        for misuse in (box.__enter__, box.checkpoint):
            try:
                misuse()
            except SandkeeperError as error:
                print(error)
        """
      Then it prints:
        """
        CopyOnWriteSandbox pending
        active CopyOnWriteSandbox []
        removed True None True
        A sandbox that is removed cannot become creating.
        That sandbox is gone, or is not ready.
        """

    Scenario: Work that cannot be saved turns it into a kept one, and the body's exception comes through
      When this program runs:
        """
        from sandkeeper import Keeper

        try:
            with Keeper(max_file_size="1k").sandbox("repo") as box:
                (box.path / "big").write_bytes(bytes(2000))
                raise KeyError("the body's")
        except KeyError as error:
            print(error, box.outcome.removed, box.held)
        """
      Then it prints "\x22the body's\x22 False False\n"
      When cleanup runs
      Then nothing is left behind but the sandbox

    Scenario: run takes the usual options of subprocess.run
      When this program runs:
        """
        import subprocess
        from sandkeeper import Keeper, UsageError

        with Keeper().sandbox("repo") as box:
            line = ["sh", "-c", "cat; echo $X; ls"]
            print(box.run(line, cwd="src", env={"X": "x"}, input="in ", capture_output=True, text=True).stdout, end="")
            print(box.run(["true"], input=bytes(1 << 20)).returncode)
            for command, options in ((["false"], {"check": True}), (["sleep", "600"], {"timeout": 0.05}), ("ls -l", {})):
                try:
                    box.run(command, **options)
                except (subprocess.SubprocessError, UsageError) as error:
                    print(type(error).__name__)
        """
      Then it prints "in x\napp.py\nlib.py\n0\nCalledProcessError\nTimeoutExpired\nUsageError\n"
      And nothing is left behind

    Scenario: Keywords win over git config, and a misspelt one is named
      Given the user runs `git config sandkeeper.ttl 1d`
      When this program runs:
        """
        from datetime import timedelta
        from sandkeeper import Keeper, UsageError

        print(Keeper().sandbox("repo").ttl, Keeper(ttl=timedelta(hours=1)).sandbox("repo").ttl)
        for mistake in (lambda: Keeper(tll="1h"), lambda: Keeper(ttl=-1), lambda: Keeper().create("repo", brunch="b")):
            try:
                mistake()
            except UsageError as error:
                print(error)
        """
      Then it prints:
        """
        86400.0 3600.0
        There is no setting 'tll'.
        ttl cannot be '-1'.
        There is no sandbox option 'brunch'.
        """

  @all_or_nothing @contained @fault_interrupt
  Rule: AsyncKeeper never blocks the loop, and cancelling a task leaves nothing

    Scenario Outline: A task is cancelled during <step>
      Given the user runs `mkfifo ../reached; echo '*.py filter=<filter>' > .git/info/attributes`
      And the user runs `git config filter.slow.smudge 'echo > $SCRATCH/reached; sleep 600'; git config filter.lfs.clean 'echo > $SCRATCH/reached; sleep 600'`
      When this program runs:
        """
        import asyncio, pathlib
        from sandkeeper import AsyncKeeper

        keeper = AsyncKeeper()

        async def in_a_sandbox():
            async with keeper.sandbox("repo") as box:
                await box.run(["sh", "-c", "touch work; echo > $SCRATCH/reached; sleep 600"])

        async def checkpoint():
            await (await keeper.workspace("repo")).checkpoint()

        async def main():
            task = asyncio.create_task(<task>)
            await asyncio.to_thread(pathlib.Path("reached").read_text)
            task.cancel()
            await asyncio.wait([task])
            print(task.cancelled())

        asyncio.run(main())
        """
      Then it prints "True\n"
      And nothing is left behind
      And there are <refs> refs under "refs/sandkeeper"

      Examples:
        | step         | task           | filter | refs |
        | the checkout | in_a_sandbox() | slow   | 0    |
        | a command    | in_a_sandbox() | none   | 1    |
        | a checkpoint | checkpoint()   | lfs    | 0    |

    Scenario: A task is cancelled just as its sandbox is ready
      When this program runs:
        """
        import asyncio
        from sandkeeper import AsyncKeeper
        from sandkeeper.testing import Faults

        async def main():
            faults = Faults()
            pause = faults.pause("records.touch")
            task = asyncio.create_task(AsyncKeeper(wrap=faults).create("repo"))
            await asyncio.to_thread(pause.reached.wait)
            task.cancel()
            await asyncio.sleep(0)
            pause.resume.set()
            await asyncio.wait([task])
            print(task.cancelled())

        asyncio.run(main())
        """
      Then it prints "True\n"
      And nothing is left behind

    Scenario: It has every method of Keeper and of a sandbox
      When this program runs:
        """
        import asyncio
        from sandkeeper import AsyncKeeper, Keeper

        async def main():
            keeper = AsyncKeeper()
            box = await keeper.create("repo", name="box")
            for mirror, original in ((keeper, Keeper()), (box, Keeper().get("box", "repo"))):
                print([name for name in dir(original) if name[0] != "_" and not hasattr(mirror, name)])
            print([each.name for each in await keeper.list()], len((await keeper.scan()).kept))
            print((await (await keeper.get("box", "repo")).remove()).removed)

        asyncio.run(main())
        """
      Then it prints "[]\n[]\n['box'] 1\nTrue\n"
