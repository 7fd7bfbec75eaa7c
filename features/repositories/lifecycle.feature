@only_ours @honest
Feature: The repositories that people really have
  Formats, index features and settings change what git's commands do. The whole lifecycle runs on each.

  Rule: Everything works, and nothing of the user's changes

    @op_checkpoint @op_restore @op_create @op_apply @op_remove
    Scenario Outline: <repository>
      Given this machine can run `<needs>`
      And a repository
      And the user runs `git clone -q . ../origin; <setup>`
      And the source is "<where>"
      And the user writes "src/untracked"
      When the whole lifecycle runs
      Then the user's index, HEAD, branches, config and hooks are untouched
      And nothing is left behind
      And in the source, `test ! -e $SCRATCH/tripped` succeeds

      @untraced
      Examples: Workspaces
        | repository               | where      | needs | setup                                                                                                                   |
        | A checkout               | .          | true  | true                                                                                                                    |
        | A detached HEAD          | .          | true  | git switch -q --detach                                                                                                  |
        | A linked worktree        | ../linked  | true  | git worktree add -q ../linked                                                                                           |
        | A bare one's worktree    | ../linked  | true  | git clone -q --bare . ../bare; git -C ../bare worktree add -q ../linked                                                 |
        | No commit                | .          | true  | rm -rf .git; git init -q; git add README.md                                                                             |
        | A plain directory        | .          | true  | rm -rf .git                                                                                                             |
        | A separate git directory | .          | true  | git init -q --separate-git-dir ../elsewhere                                                                             |
        | An awkward path          | ../a b:é'* | true  | git clone -q . "../a b:é'*"                                                                                             |
        | With a submodule         | .          | true  | git -c protocol.file.allow=always submodule -q add ../origin lib; git commit -qm lib; git config submodule.recurse true |
        | A submodule itself       | lib        | true  | git -c protocol.file.allow=always submodule -q add ../origin lib                                                        |

      Examples: Formats
        | repository           | where    | needs                                   | setup                                                                                                                                                                                                  |
        | SHA-256              | .        | true                                    | rm -rf .git; git init -q --object-format=sha256; git add .; git commit -qm first                                                                                                                       |
        | Reftable             | .        | git init -q --ref-format=reftable probe | rm -rf .git; git init -q --ref-format=reftable; git add .; git commit -qm first                                                                                                                        |
        | Packed, with bitmaps | .        | true                                    | git -c repack.writeBitmaps=true gc -q; git multi-pack-index write                                                                                                                                      |
        | Shallow              | ../clone | true                                    | git commit -q --allow-empty -m 2; git clone -q --depth 1 file://$PWD ../clone                                                                                                                          |
        | Partial and sparse   | ../clone | true                                    | mkdir far; echo f > far/f; git add .; git commit -qm 2; git config uploadpack.allowFilter true; git clone -q --sparse --filter=blob:none file://$PWD ../clone; git -C ../clone sparse-checkout add src |
        | Borrowed objects     | ../clone | true                                    | git clone -q --shared . ../clone                                                                                                                                                                       |
        | Shared with a group  | .        | true                                    | git config core.sharedRepository group                                                                                                                                                                 |
        | LFS                  | .        | git lfs version                         | git lfs install --skip-repo; git lfs track '*.md'; git add --renormalize .; git add .; git commit -qm lfs                                                                                              |

      @untraced
      Examples: Indexes
        | repository        | where | needs | setup                                                                                                           |
        | A split index     | .     | true  | git config core.splitIndex true; git config splitIndex.sharedIndexExpire now; git update-index --split-index    |
        | Index version 4   | .     | true  | git config feature.manyFiles true; git update-index --index-version 4 --untracked-cache                         |
        | A sparse index    | .     | true  | mkdir -p far/away; echo f > far/away/f; git add .; git commit -qm 2; git sparse-checkout set --sparse-index src |
        | Intent to add     | .     | true  | echo later > later; git add -N later                                                                            |
        | Unmerged entries  | .     | true  | echo 1 > .gitignore; git stash -q; echo 2 > .gitignore; git commit -qam 2; ! git stash pop                      |
        | Stat data ignored | .     | true  | git config core.ignoreStat true; git update-index --really-refresh                                              |

      @untraced
      Examples: Settings
        | repository               | where | needs | setup                                                                                                                                                                                                                                                                |
        | Signing, and no identity | .     | true  | git config --global --remove-section user; git config user.useConfigOnly true; git config commit.gpgSign true; git config gpg.program false                                                                                                                          |
        | Hooks that always fail   | .     | true  | for h in post-checkout reference-transaction post-index-change pre-auto-gc fsmonitor; do printf '#!/bin/sh\ntouch $SCRATCH/tripped; exit 1' > .git/hooks/$h; chmod +x .git/hooks/$h; done                                                                            |
        | Line-ending conversion   | .     | true  | git config core.autocrlf true; rm README.md src/*; git checkout -q .                                                                                                                                                                                                 |
        | Output settings          | .     | true  | for s in color.ui=always core.quotePath=true core.abbrev=4 diff.renames=copies diff.orderFile=/dev/null log.showSignature=true trailer.separators=% i18n.logOutputEncoding=UTF-16 status.showUntrackedFiles=no core.pager=false; do git config ${s%=*} ${s#*=}; done |
        | Reflogs for every ref    | .     | true  | git config core.logAllRefUpdates always; git config core.fsync all; git config core.fsyncMethod batch                                                                                                                                                                |
        | Settings per worktree    | .     | true  | git config extensions.worktreeConfig true; git config --worktree core.worktree $PWD                                                                                                                                                                                  |

    Scenario: A sandbox of a sandbox
      Given a repository
      And the user runs `sandkeeper create outer`
      And the source is "$BOX"
      When the whole lifecycle runs
      Then nothing is left behind but sandbox "outer"

    Scenario: A copy of a plain directory, with no .git anywhere
      Given a plain directory
      And the user runs `sandkeeper create outer --json`
      Then the answer has kind = `"copy"`
      Given the source is "$BOX"
      When the whole lifecycle runs
      Then in the source, `find $SCRATCH -name .git` prints ""

    Scenario: A subdirectory of a plain directory belongs to it once it has a checkpoint
      Given a plain directory
      And the user runs `sandkeeper log; sandkeeper checkpoint -m first`
      And the user deletes "README.md"
      When the user runs `sandkeeper -C src restore first`
      Then "README.md" in the source holds "read me\n"

    @nothing_lost
    Scenario: A plain directory becomes a repository, and its checkpoints and sandboxes still work
      Given a plain directory
      And the user runs `sandkeeper checkpoint -m plain; sandkeeper create box`
      And the agent writes "notes.md"
      When the user runs `git init -q; echo bad > README.md`
      And the user runs `sandkeeper checkpoint -m git`
      And the user runs `sandkeeper diff plain`
      Then its output has "+bad"
      When the user runs `sandkeeper restore plain; sandkeeper apply box; sandkeeper remove box`
      Then "README.md" in the source holds "read me\n"
      And the source has the work in "notes.md"
      When the user runs `sandkeeper log`
      Then its output has "git"
      And its output has "plain"
      When the user runs `sandkeeper create --from "rescue of box"`
      Then the sandbox has the work in "notes.md"

    Scenario: A sparse source gives a sparse sandbox, in which what is absent is not deleted
      Given a repository
      And the user runs `mkdir far; echo f > far/f; git add .; git commit -qm 2; git sparse-checkout set src`
      And a kept worktree sandbox
      And the agent writes "outside/the/cone"
      Then the sandbox has no "far"
      When the user runs `sandkeeper apply box --json`
      Then the answer has changes.path = `["outside/the/cone"]`

  Rule: The caller's environment does not redirect us

    Scenario Outline: <variable> is set
      Given a repository
      And the user runs `git clone -q . ../other; find ../other -type f -exec cksum {} + > ../before`
      And the variable <variable> is "<value>"
      When the whole lifecycle runs
      Then in the source, `find ../other -type f -exec cksum {} + | diff ../before -` succeeds
      And the user's index, HEAD, branches, config and hooks are untouched

      Examples:
        | variable              | value                     |
        | GIT_DIR               | $SCRATCH/other/.git       |
        | GIT_WORK_TREE         | $SCRATCH/other            |
        | GIT_INDEX_FILE        | $SCRATCH/other/.git/index |
        | GIT_LITERAL_PATHSPECS | 1                         |
        | LANGUAGE              | de                        |

    Scenario: The locale is not UTF-8
      Given a repository
      And the user writes "漢字"
      When the user runs `export LC_ALL=C PYTHONUTF8=0 PYTHONCOERCECLOCALE=0; sandkeeper checkpoint -m one; rm 漢字; sandkeeper restore one`
      Then the source has the work in "漢字"
