"""The user's commit hooks and branch, as a land meets them."""

from behave import given, then
from hamcrest import assert_that, contains_string, has_length

from support import disk
from support.shell import git


def install(file, script):
    disk.write(file, f"#!/bin/sh\n{script}\n".encode())
    file.chmod(0o755)


@given("the source has an ignored linter, which its pre-commit hook runs")
def a_hook_with_a_dependency(context):
    install(context.story.source / "build/lint", "exit 0")
    with context.story.users_doing():
        install(context.story.source / ".git/hooks/pre-commit", "exec build/lint")


@given("the source has a pre-commit hook that forbids commits on {branch:Text}")
def a_protected_branch(context, branch):
    script = f'test "$(git branch --show-current)" != {branch} || ! echo {branch} is protected'
    with context.story.users_doing():
        install(context.story.source / ".git/hooks/pre-commit", script)


@given("the source has a pre-commit hook that {script:Hook}")
def a_hook(context, script):
    """From `commit_hooks.py`."""
    with context.story.users_doing():
        install(context.story.source / ".git/hooks/pre-commit", script)


@given("the source has a configured build folder, whose script prints {path:Text}")
def a_configured_build(context, path):
    """By its absolute path, as CMake would write it."""
    install(context.story.source / "build/test", f"cat {context.story.source}/{path}")


@given("the source has built {path:Text} into an ignored {product:Text}, by a makefile")
def an_old_build(context, path, product):
    story = context.story
    disk.write(story.source / "Makefile", f"{product}: {path}\n\tmkdir -p $(@D); cp $< $@\n".encode())
    story.user("git add Makefile; git commit -qm makefile; make -s")


@given("the user signs every commit")
def signs(context):
    """With a program that stands in for gpg."""
    signature = r"-----BEGIN PGP SIGNATURE-----\n\nsigned\n-----END PGP SIGNATURE-----\n"
    script = rf"cat > /dev/null; printf '\n[GNUPG:] SIG_CREATED ' >&2; printf -- '{signature}'"
    install(program := context.story.scratch / "bin/signer", script)
    context.story.user(f"git config commit.gpgSign true; git config gpg.program {program}")


@then("the last commit in {who:Where} is signed")
def is_signed(context, who):
    assert_that(git(context.story.place_of(who), "cat-file", "commit", "HEAD"), contains_string("\ngpgsig "))


@then("{path:Text} in {who:Where} has {text:Text} on {count:Count} line")
def has_a_line(context, path, who, text, count):
    lines = (context.story.place_of(who) / path).read_text().splitlines()
    assert_that([line for line in lines if line == text], has_length(count))


@given("the user switches to the new branch {branch:Text}")
def a_new_branch(context, branch):
    context.story.user(f"git switch -qc {branch}")
